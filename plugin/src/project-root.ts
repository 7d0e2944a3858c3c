// DSH finds a project's root by looking for ".git" in each folder above the workspace. From an anchor
// that walk goes on past the machine's "/", where a local dotfiles repository would become the root.

import { basename, dirname, join } from 'node:path'
import { below } from './anchors.js'
import { argumentOf, type Caller } from './caller.js'
import { anchors } from './runtime.js'

/** The next step of each walk that the GUI began in an anchor. Its calls say nothing else of whose they are. */
const nextSteps = new Set<string>()

export function leavesTheMachine(caller: Caller, path: string): boolean {
  if (basename(path) !== '.git') return false
  const dir = dirname(path)
  if (caller.agent) {
    return caller.session !== undefined && !anchors.locate(path) && below(dir, caller.session.place.top.dir) !== undefined && argumentOf(caller, 'path') !== path
  }
  const left = nextSteps.delete(path)
  if ((left || anchors.locate(path)?.top.dir === dir) && dir !== dirname(dir)) nextSteps.add(join(dirname(dir), '.git'))
  return left
}
