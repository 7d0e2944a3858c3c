// The few local files that a remote session may read, because DSH itself points the model at them.
// Everything else in DSH's home, the model's credentials above all, stays out of reach.

import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path'
import type { Context } from '@deepseek-ai/cordis'
import type { Agent } from '@deepseek-ai/dsh-agent'
import { below, canonical } from './anchors.js'
import { lineageOf, remoteSessionOf, type Caller } from './caller.js'
import { home } from './runtime.js'

/** `escapes` is a path on the list that a link leads off it. */
export type Verdict = 'remote' | 'local' | 'escapes'

export const ESCAPE_REFUSAL = 'it is a link to a local file that a remote session may not read'

/** The options of DSH's plugin that finds skills. */
interface SkillOptions {
  customSkillDirs?: string[]
  bundledSkillDir?: string
}

const agentsHome = resolve(process.env.DSH_AGENTS_HOME ?? join(homedir(), '.agents'))

export function judge(ctx: Context, { agent, session, tool }: Caller, named: string): Verdict {
  if (!agent || !session || !isAbsolute(named)) return 'remote'
  const path = resolve(named)
  if (path.startsWith(session.place.top.dir + sep)) return 'remote'
  const allowed = userFileAround(ctx, path) ?? attachmentAround(path) ?? spillAround(ctx, agent, path)
  // The home folder may have the same path on the machine, so what is not here is looked for there.
  // Only DSH's own search for the user's instructions and skills stays here regardless.
  const ownSearch = (!tool || tool.exec.name === 'skill') && ['AGENTS.md', 'skills'].includes(basename(path))
  if (allowed === undefined || !(ownSearch || existsSync(allowed) || existsSync(path))) return 'remote'
  return below(allowed, canonical(path)) ? 'local' : 'escapes'
}

// Each of the three below gives the real path that `path` must stay within, if it is on the list.

function userFileAround(ctx: Context, path: string): string | undefined {
  if ([home, agentsHome].some((dir) => path === join(dir, 'AGENTS.md'))) return userDocument(path)
  for (const skills of [join(home, 'skills'), join(agentsHome, 'skills'), ...configuredSkillFolders(ctx)]) {
    const names = below(skills, path)
    if (names) return names[0] === undefined ? canonical(skills) : userSkill(join(skills, names[0]))
  }
  return undefined
}

/** All sessions share the store. Only one that was given an attachment knows its digest. */
function attachmentAround(path: string): string | undefined {
  const store = join(home, 'attachments')
  const names = below(store, path) ?? []
  const digestAt = names.findIndex((name) => /^[0-9a-f]{64}$/.test(name))
  return digestAt < 0 ? undefined : join(canonical(store), ...names.slice(0, digestAt + 1))
}

/** A fork or a subagent may have been shown the spill files of those that it came from. */
function spillAround(ctx: Context, agent: Agent, path: string): string | undefined {
  const lineage = [...lineageOf(ctx, agent.session)]
  if (lineage.some((source) => remoteSessionOf(source)?.spills.has(path))) return join(canonical(dirname(path)), basename(path))
  const ids = [agent.session.header.id, ...lineage.flatMap(({ header }) => header.parentSession ?? [])]
  const folder = ids.flatMap((id) => spillFolders(ctx, id, path)).find((dir) => below(dir, path))
  return folder && canonical(folder)
}

/** Each preset may name its own. One that holds DSH's home would hold the credentials. */
function configuredSkillFolders(ctx: Context): string[] {
  const finders = [...ctx.registry.values()].filter(({ name }) => name === 'skill-filesystem').flatMap(({ fibers }) => [...fibers])
  const folders = finders.flatMap(({ config }) => {
    const { customSkillDirs = [], bundledSkillDir = process.env.DSH_BUNDLED_SKILL_DIR } = (config ?? {}) as SkillOptions
    return [...customSkillDirs, ...(bundledSkillDir ? [bundledSkillDir] : [])]
  })
  return folders.map((dir) => resolve(dir)).filter((dir) => !below(canonical(dir), canonical(home)))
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
function spillFolders(ctx: Context, sessionId: string, path: string): string[] {
  const store = ctx.get('spillStore') as { root?: string } | undefined
  const inTemp = below(tmpdir(), path)?.[0]
  const roots = [store?.root, inTemp?.startsWith('dsh-spill-') ? join(tmpdir(), inTemp) : undefined]
  const name = `session-${createHash('sha256').update(sessionId).digest('hex').slice(0, 12)}`
  return roots.filter((root) => root !== undefined).map((root) => join(root, name))
}
