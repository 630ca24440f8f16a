// Every Node process loads this, through NODE_OPTIONS. It waits for a test runner to be loaded.
'use strict';

const Module = require('module');
const path = require('path');

const adapters = [
  [/\/jest-config\/build\/index\.js$/, './jest.cjs'],
  [/\/mocha\/lib\/mocha\.c?js$/, './mocha.cjs'],
  [/\/tape\/lib\/results\.js$/, './tape.cjs'],
];
const shims = path.join(__dirname, 'on-path', 'node');

/** The process as it started, and the project's file that it is loading, or failed to. */
const state = { cwd: '', env: {}, execPath: process.execPath, loading: '' };
module.exports = state;

function attach(adapter, exported) {
  try {
    if (process.env.SUB_AGY_RECORDS) require(adapter).attach(exported);
  } catch {
    // A version that is not understood leaves no record.
  }
}

function watchModules() {
  const compile = Module.prototype._compile;
  let depth = 0;
  Module.prototype._compile = function (...args) {
    const file = String(args[1]);
    const isOwn = !file.includes('/node_modules/') && !file.startsWith(__dirname);
    if (isOwn && depth++ === 0) state.loading = file;
    let returned;
    try {
      returned = compile.apply(this, args);
    } finally {
      if (isOwn) depth--;
    }
    if (isOwn && depth === 0) state.loading = '';
    for (const [pattern, adapter] of adapters) {
      if (pattern.test(file)) attach(adapter, this.exports);
    }
    return returned;
  };
}

/** A launcher such as `tsx --test` starts Node by its full path, which would miss the shim. */
function watchLauncher() {
  const children = require('child_process');
  const spawn = children.spawn;
  children.spawn = function (program, ...rest) {
    const runsTests = program === process.execPath && Array.isArray(rest[0]) && rest[0].includes('--test');
    return spawn.call(this, runsTests ? path.join(shims, 'node') : program, ...rest);
  };
}

try {
  if (process.env.SUB_AGY_RECORDS && require('worker_threads').isMainThread) {
    // The shim took itself off PATH, but npm's scripts need it.
    if (process.env.PATH && !process.env.PATH.split(':').includes(shims)) process.env.PATH = `${shims}:${process.env.PATH}`;
    Object.assign(state, { cwd: process.cwd(), env: { ...process.env } });
    watchModules();
    if (process.argv.includes('--test')) watchLauncher();
    if (/\/vitest(\.mjs)?$/.test(process.argv[1])) attach('./vitest.cjs');
  }
} catch {
  // The program runs as if there were no hook.
}
