// Where the package keeps the Go program, and how it is started.

import { accessSync, chmodSync, constants, existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const windows = process.platform === 'win32'

export const packageRoot = fileURLToPath(new URL('../..', import.meta.url))
export const { version } = createRequire(import.meta.url)('../../package.json') as { version: string }

/** This computer, in Go's words. */
export const platform = { GOOS: windows ? 'windows' : process.platform, GOARCH: process.arch === 'x64' ? 'amd64' : process.arch }

export const binary = join(packageRoot, 'bin', `${platform.GOOS}-${platform.GOARCH}`, windows ? 'dshremote.exe' : 'dshremote')

/** The command that runs the program. An install from git has none yet, and the launcher builds it first. */
export function command(): [string, ...string[]] {
  if (!existsSync(binary)) return [process.execPath, fileURLToPath(new URL('launcher.js', import.meta.url))]
  try {
    accessSync(binary, constants.X_OK)
  } catch {
    chmodSync(binary, 0o755) // Some package managers drop the bit.
  }
  return [binary]
}
