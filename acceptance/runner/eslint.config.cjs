// For the hooks. .ci/runners.sh installs what this needs.
module.exports = [
  require('@eslint/js').configs.recommended,
  { languageOptions: { ecmaVersion: 2020, sourceType: 'commonjs', globals: require('globals').node } },
];
