// A reporter for `node --test`, whose output is the record's events.
'use strict';

const path = require('path');
const { fileURLToPath } = require('url');
const { failure, line } = require('./record.cjs');

module.exports = async function* (events) {
  const run = { open: [], stderr: new Map(), whole: true };
  for await (const { type, data } of events) {
    try {
      const event = translate(run, type, data);
      if (event) yield line(event);
    } catch {
      run.whole = false;
    }
  }
  yield line({ finished: run.whole });
};

function translate(run, type, data) {
  const named = (data && data.file) || '';
  const suite = named.startsWith('file:') ? fileURLToPath(named) : path.resolve(named);
  if (type === 'test:stderr') run.stderr.set(suite, ((run.stderr.get(suite) || '') + data.message).slice(-3000));
  if (type === 'test:start') {
    run.open.length = data.nesting;
    if (data.nesting > 0) run.open[data.nesting - 1].parent = true;
    run.open.push({ name: data.name });
  }
  if (type !== 'test:pass' && type !== 'test:fail') return undefined;

  const { error = {}, type: kind } = data.details;
  const failed = type === 'test:fail' && !data.todo;
  // A file is reported as a test of its own if it has none, or if its process fails.
  if (data.nesting === 0 && path.resolve(data.name) === suite) {
    if (!failed) return undefined;
    const message = run.stderr.get(suite) || failure(error).message;
    return { suite, status: 'load_error', message, cause: (/^\w*Error\b.*/m.exec(message) || [''])[0] };
  }
  if (error.failureType === 'cancelledByParent') run.whole = false;
  if (kind === 'suite' && !data.skip && (!failed || error.failureType === 'subtestsFailed')) return undefined;
  return {
    suite,
    name: [...run.open.slice(0, data.nesting).map(({ name }) => name), data.name].join(' > '),
    status: failed ? 'failed' : data.skip || data.todo ? 'skipped' : 'passed',
    line: data.line,
    parent: run.open[data.nesting].parent,
    ...(failed ? failure(error.cause || error) : {}),
  };
}
