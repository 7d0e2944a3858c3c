// What the model should know of WSL: in a distribution that is a machine, and where DSH itself runs in one.

import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { release, userInfo } from 'node:os'
import { posix } from 'node:path'
import { promisify } from 'node:util'
import type { Context } from '@deepseek-ai/cordis'
import type { Facts } from './caller.js'
import { config } from './config.js'
import { addSection, quote } from './section.js'

type Distribution = NonNullable<Facts['wsl']>

function commonLines({ name, automountRoot }: Distribution): string[] {
  const share = `Windows sees its /home as \\\\wsl.localhost\\${quote(name).slice(1, -1) || 'DISTRIBUTION'}\\home.`
  const proxy = 'Behind a proxy, Node 24 heeds HTTP_PROXY and HTTPS_PROXY only with NODE_USE_ENV_PROXY=1.'
  if (automountRoot === '') return [`${share} No Windows drive is mounted.`, proxy]
  return [
    `${share} C:\\work is ${quote(posix.join(automountRoot, 'c/work'))} here, and so on for each drive.`,
    "On a Windows drive, files may have CRLF line ends, names ignore case, and git may report changes of mode or line ends that are not real: keep each file's line ends, and do not commit such changes. Work there is slow, and the Linux home is the faster place for builds and dependencies.",
    proxy,
  ]
}

/** The lines that a machine's section gains if it is a distribution. */
export function distributionLines(distribution: Distribution): string[] {
  if (config.wsl.when === 'never') return []
  return [`It is the WSL distribution ${quote(distribution.name)} on the user's Windows computer. The file tools also take Windows paths; commands do not.`, ...commonLines(distribution)]
}

function insideWsl(): boolean {
  return process.platform === 'linux' && (Boolean(process.env.WSL_DISTRO_NAME) || /microsoft/i.test(release()) && existsSync('/run/WSL'))
}

async function localAutomountRoot(): Promise<string> {
  const drive = await promisify(execFile)('/bin/wslpath', ['-u', 'C:/'], { timeout: 5000 }).then(({ stdout }) => stdout.trim(), () => '')
  return existsSync(drive) ? posix.dirname(drive) : ''
}

async function describeThisDistribution(): Promise<string> {
  const name = process.env.WSL_DISTRO_NAME ?? ''
  const which = name ? `the WSL distribution ${quote(name)}` : 'a WSL distribution'
  return [
    `This session runs in ${which} on the user's Windows computer, as user ${quote(userInfo().username)}. Give tools Linux paths.`,
    ...commonLines({ name, automountRoot: await localAutomountRoot() }),
  ].join('\n')
}

/** Gives local sessions the same facts. */
export function describeLocalWsl(ctx: Context): void {
  const { when } = config.wsl
  if (!config.prompt.enabled || when === 'never' || (when === 'wsl' && !insideWsl())) return
  const text = describeThisDistribution().catch(() => '')
  addSection(ctx, 'dshremote:wsl', 'local_wsl', (session) => (session ? undefined : text))
}
