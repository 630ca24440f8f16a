// Adds a reporter to those in Jest's settings. The flag would replace them.
'use strict';

const { start } = require('./record.cjs');

const statuses = { passed: 'passed', failed: 'failed' };
let record;

module.exports = class Reporter {
  static attach(jestConfig) {
    const { readConfigs } = jestConfig;
    jestConfig.readConfigs = async function (...args) {
      const read = await readConfigs.apply(this, args);
      const started = read && read.globalConfig && Array.isArray(read.configs) && start('jest');
      if (!started) return read;
      record = started;
      const reporters = [...(read.globalConfig.reporters || [['default', {}]]), [__filename, {}]];
      return {
        ...read,
        globalConfig: Object.freeze({ ...read.globalConfig, reporters }),
        configs: read.configs.map((config) => Object.freeze({ ...config, testLocationInResults: true })),
      };
    };
  }

  constructor() {
    let files = 0;
    record.ran = true;
    this.onTestResult = record.guarded((_, result) => {
      files++;
      report(result);
    });
    this.onRunComplete = record.guarded((_, all) => record.finish(files === all.numTotalTestSuites && !all.wasInterrupted));
  }
};

function report({ testFilePath: suite, testResults, testExecError, failureMessage }) {
  for (const test of testResults) {
    const message = (test.failureMessages || []).join('\n').replace(/\n +at .*(node_modules|node:|<anonymous>\)).*/g, '');
    record.event({
      suite,
      name: [...test.ancestorTitles, test.title].join(' > '),
      status: statuses[test.status] || 'skipped',
      line: test.location ? test.location.line : 0,
      message,
      cause: message,
    });
  }
  if (testExecError) record.event({ suite, status: 'load_error', message: failureMessage, cause: testExecError.message });
}
