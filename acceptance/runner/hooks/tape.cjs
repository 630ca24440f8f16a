// Listens to each test that tape's harness is given.
'use strict';

const state = require('./preload.cjs');
const { failure, start } = require('./record.cjs');

exports.attach = function (Results) {
  const record = start('tape');
  if (!record) return;
  const running = [];
  let harness;
  let count = 0;

  function watch(test, suite, parentName) {
    const on = (name, listener) => test.on(name, record.guarded(listener));
    const id = String(++count);
    const name = parentName ? `${parentName} > ${test.name}` : test.name;
    const place = caller();
    suite = suite || state.loading || place.file;
    // tape calls this for a test that will never end, and then passes over the rest.
    const { _exit } = test;
    test._exit = function (...args) {
      if (!this.ended) record.whole = false;
      return _exit.apply(this, args);
    };
    on('prerun', () => {
      if (!record.whole) return;
      running.push(id);
      record.event({ id, suite, name, ...place });
    });
    on('test', (child) => {
      watch(child, suite, name);
      record.event({ id, parent: true });
    });
    let checked = false;
    let skipped = false;
    on('result', (result) => {
      if (typeof result !== 'object') return; // a comment
      if (result.skip || result.todo) skipped = true;
      else if (result.ok) checked = true;
      else record.event({ id, status: 'failed', more: true, ...describe(result) });
    });
    on('end', () => {
      if (running.includes(id)) running.splice(running.indexOf(id), 1);
      record.event({ id, status: test._skip || test._todo || (skipped && !checked) ? 'skipped' : 'passed' });
    });
  }

  const { push } = Results.prototype;
  Results.prototype.push = function (test, ...rest) {
    record.guarded(() => {
      // Any other harness is one that a test made.
      if (!harness) (harness = this).on('done', () => record.finish(true));
      if (this === harness) watch(test);
      record.ran = true;
    })();
    return push.call(this, test, ...rest);
  };

  // tape catches nothing, so an error ends the process.
  process.on('uncaughtExceptionMonitor', record.guarded((error) => {
    if (process.listenerCount('uncaughtException') > 0) return;
    const suite = state.loading || (/(?:imported from |^file:\/\/)(\/.*?\.[cm]?[jt]s)\b/m.exec(error.stack) || [])[1];
    if (running.length > 0) record.event({ id: running[running.length - 1], status: 'failed', ...failure(error) });
    else if (suite) record.event({ suite: decodeURI(suite), status: 'load_error', ...failure(error) });
  }));
};

function describe(result) {
  const show = (value) => require('util').inspect(value, { depth: 4, breakLength: Infinity });
  const thrown = result.operator === 'error' || result.operator === 'fail' ? failure(result.actual || result.error).cause : '';
  const values = 'expected' in result ? [`expected: ${show(result.expected)}`, `actual: ${show(result.actual)}`] : [];
  return { cause: thrown, message: [result.name, ...values, result.at].filter(Boolean).join('\n') };
}

/** Returns the file and line in the project from which tape was called. */
function caller() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: 20 });
    for (const frame of new Error().stack) {
      const named = frame.getFileName() || '';
      const file = named.startsWith('file:') ? require('url').fileURLToPath(named) : named;
      if (file.startsWith('/') && !file.includes('/node_modules/') && !file.startsWith(__dirname)) return { file, line: frame.getLineNumber() };
    }
    return {};
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}
