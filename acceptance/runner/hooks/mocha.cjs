// Listens to the runner that Mocha makes, beside whichever reporter it has.
'use strict';

const { failure, start } = require('./record.cjs');

exports.attach = function (Mocha) {
  const { loadFilesAsync, run } = Mocha.prototype;
  const records = new WeakMap();
  const recordOf = (mocha) => records.get(mocha) || records.set(mocha, start('mocha')).get(mocha);

  if (loadFilesAsync) {
    Mocha.prototype.loadFilesAsync = async function (...args) {
      const record = recordOf(this);
      let suite;
      const loading = (_, file) => (suite = file);
      this.suite.on('pre-require', loading);
      try {
        return await loadFilesAsync.apply(this, args);
      } catch (error) {
        if (record && suite) record.guarded(() => record.event({ suite, status: 'load_error', ...failure(error) }))();
        throw error;
      } finally {
        this.suite.removeListener('pre-require', loading);
      }
    };
  }

  Mocha.prototype.run = function (...args) {
    const record = recordOf(this);
    const runner = run.apply(this, args);
    if (record) record.guarded(listen)(record, runner, this.options);
    return runner;
  };
};

function listen(record, runner, options) {
  const ids = new WeakMap();
  const on = (name, listener) => runner.on(name, record.guarded(listener));
  let count = 0;
  let stopped = false;
  const begin = (test) => {
    // In parallel mode each event has its own copy of the test, and a retry has another.
    const known = (test.retriedTest && test.retriedTest()) || test;
    if (!ids.has(known)) {
      ids.set(known, String(++count));
      record.event({ id: ids.get(known), suite: test.file || (test.parent && test.parent.file), name: test.titlePath().join(' > ') });
    }
    return ids.get(known);
  };
  record.ran = true;
  if (!options.parallel) on('test', begin);
  on('pass', (test) => record.event({ id: begin(test), status: 'passed' }));
  on('pending', (test) => record.event({ id: begin(test), status: 'skipped' }));
  on('fail', (test, error) => {
    // A failed hook skips the tests after it. An error outside any test ends the run.
    stopped = stopped || test.type !== 'test' || Boolean(options.bail);
    record.event({ id: begin(test), status: 'failed', ...failure(error) });
  });
  on('end', () => record.finish(!stopped && !runner._abort && (Boolean(options.parallel) || count >= runner.total)));
}
