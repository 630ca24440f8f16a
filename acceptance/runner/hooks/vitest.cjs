// Adds a reporter to those that Vitest makes. The flag would replace the ones in its settings.
'use strict';

const Module = require('module');
const { pathToFileURL } = require('url');

/** Has the one call in Vitest's source that makes reporters go through a function of ours. */
function rewrite(url, loaded) {
  const call = 'await createReporters(';
  if (!/\/vitest\/dist\//.test(url) || loaded.format !== 'module' || !loaded.source) return loaded;
  const source = typeof loaded.source === 'string' ? loaded.source : Buffer.from(loaded.source).toString();
  const through = 'await (globalThis[Symbol.for("sub-agy")] || (make => make))(createReporters)(';
  return source.includes(call) ? { ...loaded, source: source.replace(call, through) } : loaded;
}

/** Node before 22.15 runs this in a thread of its own. */
exports.load = async (url, context, next) => rewrite(url, await next(url, context));

exports.attach = function () {
  if (Module.registerHooks) Module.registerHooks({ load: (url, context, next) => rewrite(url, next(url, context)) });
  else Module.register(pathToFileURL(__filename));
  const record = require('./record.cjs').start('vitest');
  if (!record) return;
  globalThis[Symbol.for('sub-agy')] = (make) => async (...args) => [...(await make(...args)), reporter(record)];
};

function reporter(record) {
  let vitest;
  const end = record.guarded(() => {
    if (record.ran) return; // version 3 calls both
    record.ran = true;
    const project = (file) => file.projectName || '';
    const files = [...vitest.state.getFiles()].sort((a, b) => project(a).localeCompare(project(b)));
    const counts = { failed: 0, unfinished: vitest.state.getUnhandledErrors().length };
    for (const file of files) report(record, file, file.filepath, [], counts);
    record.finish(counts.unfinished === 0 && !(vitest.config.bail && counts.failed > 0));
  });
  const onInit = record.guarded((given) => {
    vitest = given;
  });
  return { onInit, onFinished: end, onTestRunEnd: end };
}

function report(record, task, suite, names, counts) {
  const { state, errors = [] } = task.result || {};
  const error = errors.length > 0 ? require('./record.cjs').failure(errors[0]) : {};
  if (errors.length > 0 && errors[0].diff) error.message += `\n${errors[0].diff}`;
  if (state === 'fail') counts.failed++;
  if (task.tasks) {
    // An error of a file's or a group's own comes from loading it, or from a hook.
    if (state === 'fail' && errors.length > 0) record.event({ suite, status: 'load_error', ...error });
    for (const child of task.tasks) report(record, child, suite, [...names, child.name], counts);
    return;
  }
  const skipped = [state, task.mode].some((word) => word === 'skip' || word === 'todo') || (task.fails && state === 'pass');
  const status = skipped ? 'skipped' : { pass: 'passed', fail: 'failed' }[state];
  if (status) record.event({ suite, name: names.join(' > '), status, line: task.location && task.location.line, ...error });
  else counts.unfinished++;
}
