import { accessSync, chmodSync, constants, existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
const windows = process.platform === 'win32';
export const packageRoot = fileURLToPath(new URL('../..', import.meta.url));
export const { version } = createRequire(import.meta.url)('../../package.json');
export const platform = { GOOS: windows ? 'windows' : process.platform, GOARCH: process.arch === 'x64' ? 'amd64' : process.arch };
export const binary = join(packageRoot, 'bin', `${platform.GOOS}-${platform.GOARCH}`, windows ? 'dshremote.exe' : 'dshremote');
export function command() {
    if (!existsSync(binary))
        return [process.execPath, fileURLToPath(new URL('launcher.js', import.meta.url))];
    try {
        accessSync(binary, constants.X_OK);
    }
    catch {
        chmodSync(binary, 0o755);
    }
    return [binary];
}
