// For its "/" menu, DSH's page lists a session's skills outside any turn. It looks for ".git" in each
// folder up to the root, and then for two folders of skills, one call after another.

import { basename, dirname, isAbsolute, join } from 'node:path'
import { resolve, type Found } from './remote-fs.js'
import { anchors } from './runtime.js'

/** By local path. An answer lasts only until the calls that were waiting for it have run. */
const ahead = new Map<string, Promise<Found>>()

/** A path, and those that the search asks for next. Empty if it is no part of that search. */
function searchFrom(path: string): string[] {
  const [dir, above] = [dirname(path), dirname(dirname(path))]
  if (!isAbsolute(path) || !anchors.locate(dir)) return []
  if (basename(path) === '.git') return [path, ...searchFrom(join(above, '.git'))]
  if (path === join(above, '.dsh', 'skills')) return [path, join(above, '.agents', 'skills')]
  return path === join(above, '.agents', 'skills') ? [path] : []
}

/** Undefined if the path is no part of that search. */
export function findForSkillMenu(path: string): Promise<Found> | undefined {
  if (!ahead.has(path)) {
    const paths = searchFrom(path)
    for (const next of paths) ahead.set(next, resolve({}, { workspace: next, cwd: '.', path: next }))
    void Promise.allSettled(paths.map((next) => ahead.get(next))).then(() => setImmediate(() => paths.forEach((next) => ahead.delete(next))))
  }
  return ahead.get(path)
}
