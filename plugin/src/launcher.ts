#!/usr/bin/env node
// The package's `dshremote` command: runs the Go program, after building it if the package came from git.
// No script may run when DSH installs a plugin, so this is the first chance.

import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { binary, command, packageRoot, platform } from './binary.js'

const OUR_FAILURE = 255

function fail(message: string): never {
  console.error(`dshremote: ${message}`)
  process.exit(OUR_FAILURE)
}

/** An old Go fetches a newer one if it may. If not, it may blame a line of go.mod. */
function remedy(): string {
  const needed = /^go 1\.(\d+)/m.exec(readFileSync(join(packageRoot, 'go.mod'), 'utf8'))?.[1]
  const { stdout } = spawnSync('go', ['version'], { env: { ...process.env, GOTOOLCHAIN: 'local' }, encoding: 'utf8', windowsHide: true })
  const found = /go1\.(\d+)/.exec(stdout)?.[1]
  return Number(found) < Number(needed) ? `it needs Go 1.${needed} or later, and the one on PATH is 1.${found}. Upgrade Go` : 'mend that'
}

function build(): void {
  console.error('dshremote: building the program from its source, which happens once and takes about a minute')
  // Another process may build at the same time, and must never run half a file.
  const staged = `${binary}.${process.pid}`
  const { error, status, stderr } = spawnSync('go', ['build', '-trimpath', '-buildvcs=false', '-ldflags=-s -w', '-o', staged, './cmd/dshremote'], {
    cwd: packageRoot,
    env: { ...process.env, ...platform, CGO_ENABLED: '0', GOWORK: 'off' },
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
    windowsHide: true,
  })
  if (error) fail(`this copy of the plugin holds no program for ${platform.GOOS}/${platform.GOARCH}, and \`go\` cannot be run (${error.message}): put Go on PATH, or install the plugin from a release tarball`)
  if (status !== 0) fail(`\`go build\` failed (${stderr.trim().split('\n').at(-1)}): ${remedy()}, or install the plugin from a release tarball`)
  try {
    renameSync(staged, binary)
  } catch (cause) {
    if (!existsSync(binary)) throw cause // Windows does not replace a program that runs.
  }
}

if (!existsSync(binary)) build()
const [program] = command()
const args = process.argv.slice(2)
// Windows has no exec. Elsewhere, signals and the terminal then belong to the program itself.
if (process.platform !== 'win32') process.execve?.(program, [program, ...args], process.env)
process.on('SIGINT', () => {}) // It reaches the program too, which ends its remote work first.
const { error, status } = spawnSync(program, args, { stdio: 'inherit' })
if (error) fail(`${error.message}: reinstall the plugin`)
process.exit(status ?? OUR_FAILURE)
