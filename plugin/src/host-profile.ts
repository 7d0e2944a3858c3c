// What this DSH's own bubblewrap profile is, so that a remote command behaves as a local one would.

import type { Context } from '@deepseek-ai/cordis'
import type { SandboxExecutionPolicy } from '@deepseek-ai/dsh-sandbox'

/** The words before "--", or undefined if this version of DSH does not tell. */
export function hostProfile(ctx: Context, policy: SandboxExecutionPolicy): string[] | undefined {
  const sandbox = ctx.get('sandbox') as { runnerArgv?: (runner: string, policy: object) => unknown } | undefined
  try {
    const profile = sandbox?.runnerArgv?.('bwrap', policy)
    return Array.isArray(profile) && profile.includes('--ro-bind') ? profile : undefined
  } catch {
    return undefined
  }
}

/** DSH 0.1.0 lets a confined command see other processes, and later versions do not. */
export function sharesPids(profile: string[] | undefined): boolean {
  return profile !== undefined && !profile.includes('--unshare-pid') && !profile.includes('--unshare-all')
}
