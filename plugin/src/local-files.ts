// The few local files that a remote session may read, because DSH itself points the model at them.
// Everything else in DSH's home, the model's credentials above all, stays out of reach.

import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { basename, dirname, isAbsolute, join, resolve } from 'node:path'
import type { Context } from '@deepseek-ai/cordis'
import { below, canonical } from './anchors.js'
import type { Caller, RemoteSession } from './caller.js'
import { home } from './runtime.js'

/** `escapes` is a path on the list that a link leads off it. */
export type Verdict = 'remote' | 'local' | 'escapes'

export const ESCAPE_REFUSAL = 'it is a link to a local file that a remote session may not read'

export function judge(ctx: Context, { session, tool }: Caller, named: string): Verdict {
  if (!session || !isAbsolute(named)) return 'remote'
  const path = resolve(named)
  const allowed = allowedAround(ctx, session, path)
  // The home folder may have the same path on the machine, so what is not here is looked for there.
  // Only DSH's own search for the user's instructions and skills stays here regardless.
  const ownSearch = (!tool || tool.exec.name === 'skill') && ['AGENTS.md', 'skills'].includes(basename(path))
  if (allowed === undefined || !(ownSearch || existsSync(allowed) || existsSync(path))) return 'remote'
  return below(allowed, canonical(path)) ? 'local' : 'escapes'
}

/** The real path that `path` must stay within, if it is on the list. */
function allowedAround(ctx: Context, session: RemoteSession, path: string): string | undefined {
  if (session.spills.has(path)) return join(canonical(dirname(path)), basename(path))
  if (path === join(home, 'AGENTS.md')) return userDocument(path)

  const agentsHome = resolve(process.env.DSH_AGENTS_HOME ?? join(homedir(), '.agents'))
  for (const skills of [join(home, 'skills'), join(agentsHome, 'skills')]) {
    const names = below(skills, path)
    if (names) return names[0] === undefined ? canonical(skills) : userSkill(join(skills, names[0]))
  }

  const folder = [join(home, 'attachments'), ...spillFolders(ctx, session, path)].find((dir) => below(dir, path))
  return folder && canonical(folder)
}

/** People keep these in a dotfiles repository and link to them. */
function userDocument(path: string): string {
  const real = canonical(path)
  return real.endsWith('.md') ? real : join(canonical(dirname(path)), basename(path))
}

function userSkill(path: string): string {
  const real = canonical(path)
  return existsSync(join(real, 'SKILL.md')) && !below(real, canonical(home)) ? real : userDocument(path)
}

/** DSH names a session's folder by a hash of its id. A resumed session has one in an earlier root too. */
function spillFolders(ctx: Context, session: RemoteSession, path: string): string[] {
  const store = ctx.get('spillStore') as { root?: string } | undefined
  const inTemp = below(tmpdir(), path)?.[0]
  const roots = [store?.root, inTemp?.startsWith('dsh-spill-') ? join(tmpdir(), inTemp) : undefined]
  const name = `session-${createHash('sha256').update(session.id).digest('hex').slice(0, 12)}`
  return roots.filter((root) => root !== undefined).map((root) => join(root, name))
}
