// `shell` and `sandbox` know whose command it is, and `subprocess` runs it. They tell it in the
// argv, behind a first word that is no program, so that nothing else can run it by mistake.

import { AsyncLocalStorage } from 'node:async_hooks'
import type { SandboxExecutionPolicy } from '@deepseek-ai/dsh-sandbox'

const REMOTE = '\0dshremote'

/** A command for the machine of the anchor `policy.workspaceRoot`. */
export function markRemote(argv: readonly string[], { mode, workspaceRoot }: SandboxExecutionPolicy): string[] {
  return [REMOTE, mode, workspaceRoot, ...argv]
}

export function unmark(marked: readonly string[]): { argv: string[]; policy: SandboxExecutionPolicy } | undefined {
  const [first, mode, workspaceRoot, ...argv] = marked
  return first === REMOTE ? { argv, policy: { mode, workspaceRoot } as SandboxExecutionPolicy } : undefined
}

/** True while `shell` starts a command that stays local even in an anchor, such as one of the user's hooks. */
export const localCommand = new AsyncLocalStorage<boolean>()
