// DSH hands a clicked file to a program of this computer, by a path that says nothing of its machine.

import { call, problemOf } from './api.js'
import { headline } from './controls.js'
import { host } from './host.js'
import { divertRemoteCall, divertWorkspaces, type Workspaces } from './openers.js'

/**
 * Until the result is called, clicked paths are those of an anchor's machine. Windows can open a
 * distribution's files. Any other is refused, since a local file may have the same path.
 */
export function openPathsOf(anchor: string): (() => void) | undefined {
  const translate = (path: string): Promise<string> =>
    call('openable', { anchor, path }).catch((error: unknown) => {
      throw new Error(headline(problemOf(error)))
    })
  const workspaces = ['uiWorkspace', 'workspaces'].map((name) => host.get(name) as Workspaces | undefined).find((service) => service?.openPath)
  if (workspaces) return divertWorkspaces(workspaces, translate)
  const calls = host.get('remote.session') as object | undefined
  return calls && divertRemoteCall(calls, translate)
}
