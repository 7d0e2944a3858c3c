// The plugin's configuration. docs/configuration.md describes each option of the table below.

import { count, duration, flagsOf, group, number, oneOf, perMachine, standardSchema, text, toggle, type ValueOf } from './options.js'

/** An option with a `flag` reaches the service as that flag of `dshremote serve`. */
const options = group({
  prompt: group({
    enabled: toggle(true),
    order: number(10),
    notes: text(''),
    machineNotes: perMachine(text('')),
  }),
  connectTimeout: { ...duration('15s', '1s', '10m'), flag: '--connect-timeout' },
  reconnectWait: { ...duration('30s', '1s', '1h'), flag: '--reconnect-wait' },
  lease: { ...duration('8h', '10s', '720h'), flag: '--lease' },
  limits: group({
    readMiB: { ...count(512, 512), flag: '--read-mib' },
    editMiB: { ...count(256, 512), flag: '--edit-mib' },
    folderEntries: { ...count(250_000, 500_000), flag: '--folder-entries' },
    referencePaths: { ...count(500_000, 1_000_000), flag: '--reference-paths' },
  }),
  terminals: toggle(true),
  wsl: group({
    when: oneOf('wsl', 'always', 'never'),
  }),
  allowTrustedHosts: toggle(false),
  verbose: { ...toggle(false), flag: '--verbose' },
})

export type Config = ValueOf<typeof options>

/** DSH checks the user's config with this before it starts the plugin. */
export const Config = standardSchema(options)

/** What the providers read. Do not keep a copy: DSH applies an edit while it runs. */
export let config: Config = options.fallback

/** Returns the flags that tell the service. */
export function configure(chosen: Config): string[] {
  config = chosen
  return flagsOf(options, chosen)
}
