import { duration, flagsOf, group, number, oneOf, perMachine, standardSchema, text, toggle } from './options.js';
const options = group({
    prompt: group({
        enabled: toggle(true),
        order: number(10),
        notes: text(''),
        machineNotes: perMachine(text('')),
    }),
    reconnectWait: { ...duration('30s', '1s', '1h'), flag: '--reconnect-wait' },
    lease: { ...duration('8h', '10s', '720h'), flag: '--lease' },
    terminals: toggle(true),
    wsl: group({
        when: oneOf('wsl', 'always', 'never'),
    }),
    allowTrustedHosts: toggle(false),
    verbose: { ...toggle(false), flag: '--verbose' },
});
export const Config = standardSchema(options);
export let config = options.fallback;
export function configure(chosen) {
    config = chosen;
    return flagsOf(options, chosen);
}
