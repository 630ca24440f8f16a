// Writes one runner's record, in the form that events.go reads.
'use strict';

// Taken now, since a test may replace them.
const { mkdtempSync, openSync, unlinkSync, writeFileSync, writeSync } = require('fs');
const { stringify } = JSON;
const state = require('./preload.cjs');

/** Returns an event as a line of the record. */
function line(event) {
  return stringify(event, (_, value) => (typeof value === 'string' ? value.slice(0, 4000) : value)) + '\n';
}

/** Returns the fields of an event that describe an error. */
function failure(error) {
  const cause = error && error.message !== undefined ? `${error.name || 'Error'}: ${error.message}` : String(error);
  const frames = String((error && error.stack) || '').split('\n').filter((frame) => /^\s+at /.test(frame));
  const own = frames.filter((frame) => !/node_modules|node:/.test(frame) && !frame.includes(__dirname));
  return { cause, message: [cause, ...own.slice(0, 5)].join('\n') };
}

/** Once there is one, runs nested in a test leave none of their own. */
class Record {
  constructor(runner) {
    const argv = [state.execPath, ...process.execArgv, ...process.argv.slice(1)];
    const env = Object.entries(state.env).map((entry) => entry.join('='));
    this.folder = mkdtempSync(`${process.env.SUB_AGY_RECORDS}/`);
    writeFileSync(`${this.folder}/start`, [runner, state.cwd, argv.length, ...argv, ...env, ''].join('\0'));
    this.events = openSync(`${this.folder}/events`, 'a');
    this.exit = openSync(`${this.folder}/exit`, 'w');
    this.pending = '';
    this.whole = true;
    /** Set by the adapter once tests are run, and not just listed. */
    this.ran = false;
    delete process.env.SUB_AGY_RECORDS;
    // A process that a test starts may be forbidden to read the preload.
    const options = (process.env.NODE_OPTIONS || '').replace(`--require "${__dirname}/preload.cjs"`, '').trim();
    if (options) process.env.NODE_OPTIONS = options;
    else delete process.env.NODE_OPTIONS;
    this.watchExit();
  }

  /** Runners set the exit code in listeners of their own, so it is noted after those too. */
  watchExit() {
    const note = this.guarded((code) => {
      writeSync(this.exit, String((code || 0) & 255).padEnd(3), 0);
      if (!this.ran && !code) unlinkSync(`${this.folder}/start`);
    });
    const { emit, reallyExit } = process;
    process.emit = function (name, ...args) {
      const returned = emit.call(this, name, ...args);
      if (name === 'exit') note(process.exitCode === undefined ? args[0] : process.exitCode);
      return returned;
    };
    process.reallyExit = function (code) {
      note(code);
      return reallyExit.call(this, code);
    };
  }

  event(event) {
    this.pending += line(event);
    try {
      writeSync(this.events, this.pending);
      this.pending = '';
    } catch {
      // A test may have faked the file system for now.
    }
  }

  finish(finished) {
    this.event({ finished: finished && this.whole });
  }

  /** Keeps a fault in a listener from the suite, and marks the record as not whole. */
  guarded(listener) {
    return (...args) => {
      try {
        listener(...args);
      } catch {
        this.whole = false;
      }
    };
  }
}

/** Returns a new record, or nothing if this run is nested in a test or cannot be recorded. */
function start(runner) {
  try {
    return process.env.SUB_AGY_RECORDS ? new Record(runner) : undefined;
  } catch {
    return undefined;
  }
}

module.exports = { failure, line, start };
