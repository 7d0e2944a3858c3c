// Builds the page's half of the plugin as the one classic script that DSH loads.

import { build } from 'esbuild'

// An exception in a plugin's factory would replace DSH's whole page with an error.
const banner = `window.__ModuleLoader__.load({ id: "dshremote", factory(require) {
const module = { exports: {} };
try {`
const footer = `} catch (error) {
  console.error("dshremote could not load", error);
  return { apply() {} };
}
return module.exports;
} });`

await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: ['index.tsx'],
  outfile: '../lib/client.js',
  bundle: true,
  format: 'cjs',
  target: 'es2022',
  charset: 'utf8',
  loader: { '.css': 'text' },
  // Every version of DSH provides these.
  external: ['react', 'react/jsx-runtime', 'react-dom', '@deepseek-ai/dsh-client-ui-primitives'],
  banner: { js: banner },
  footer: { js: footer },
  logLevel: 'warning',
})
