import js from '@eslint/js';
import globals from 'globals';

// Players and the pages that test them run in a browser, and all else in Node.
const browserFiles = ['players/web/**', 'examples/**', '**/page/**'];

export default [
  { ignores: ['out/', '.*/', 'players/web/dist/'] },
  js.configs.recommended,
  { ignores: browserFiles, languageOptions: { globals: globals.nodeBuiltin } },
  { files: browserFiles, languageOptions: { globals: globals.browser } },
  {
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      // Names from a model are data, and must have no way to run.
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-new-func': 'error',
    },
  },
];
