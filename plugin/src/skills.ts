// DSH keeps its list of skills until a watcher on this computer sees a change, which none does in an
// anchor. The probes between two steps tell of a change on the machine at no further cost.

import { posix } from 'node:path'
import type { Context } from '@deepseek-ai/cordis'
import type { RemoteSession } from './caller.js'
import { probe } from './probes.js'

const SKILL_FOLDER = /\/\.(dsh|agents)\/skills$/

/** Changes whenever a skill does, or the repository that decides which folders count. Undefined if the machine is down. */
async function stampOf(session: RemoteSession, signal: AbortSignal): Promise<string | undefined> {
  const { probes } = session
  if (!probes) return undefined
  await probe(session, probes, posix.join(session.place.path, '.agents/skills'), signal).catch(() => {})
  if (probes.failure !== undefined || signal.aborted) return undefined
  const present = [...probes.answers].flatMap(([path, { info }]) => (info ? [{ path, version: info.version }] : []))
  const folders = present.filter(({ path }) => SKILL_FOLDER.test(path))
  const repositories = folders.length > 0 ? present.filter(({ path }) => path.endsWith('/.git')) : []
  return JSON.stringify([...folders.map(({ path, version }) => path + version), ...repositories.map(({ path }) => path)].toSorted())
}

/** Returns what to await before DSH looks at its skills for a step. */
export function followSkills(root: Context): (session: RemoteSession, signal: AbortSignal) => Promise<void> {
  let forgetSkills: (() => void) | undefined
  root.inject(['skills'], (ctx) => {
    // Only a provider may ask for the list to be made anew.
    ctx.skills.registerProvider(({ invalidate }) => {
      forgetSkills = invalidate
      return { name: 'dshremote', list: () => Promise.resolve([]), get: () => Promise.resolve(undefined) }
    })
  })

  const stamps = new WeakMap<RemoteSession, string>()
  return async (session, signal) => {
    const stamp = forgetSkills && (await stampOf(session, signal))
    if (stamp === undefined) return
    if ((stamps.get(session) ?? stamp) !== stamp) forgetSkills?.()
    stamps.set(session, stamp)
  }
}
