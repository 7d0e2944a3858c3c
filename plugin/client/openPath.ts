// DSH hands a clicked file to a program of this computer, by a path that says nothing of its machine.

import { call, problemOf } from './api.js'
import { headline } from './controls.js'
import { host } from './host.js'

interface Opener {
  openPath(path: string): Promise<void>
}

/**
 * Until the result is called, clicked paths are those of an anchor's machine. Windows can open a
 * distribution's files. Any other is refused, since a local file may have the same path.
 */
export function openPathsOf(anchor: string): (() => void) | undefined {
  const opener = ['uiWorkspace', 'workspaces'].map((name) => host.get(name) as Opener | undefined).find((service) => service?.openPath)
  if (!opener) return undefined
  const { openPath } = Object.getPrototypeOf(opener) as Opener
  opener.openPath = async (path) => {
    const local = await call('openable', { anchor, path }).catch((error: unknown) => {
      throw new Error(headline(problemOf(error)))
    })
    return openPath.call(opener, local)
  }
  return () => void Reflect.deleteProperty(opener, 'openPath')
}
