// DSH's two ways to hand a path to a program of this computer. Each function here
// has `translate` rename the path first, until its result is called.

type Translate = (path: string) => Promise<string>

export interface Workspaces {
  openPath(path: string): Promise<void>
}

/** DSH 0.1.0 has a method of a class. */
export function divertWorkspaces(workspaces: Workspaces, translate: Translate): () => void {
  const { openPath } = Object.getPrototypeOf(workspaces) as Workspaces
  workspaces.openPath = async (path) => openPath.call(workspaces, await translate(path))
  return () => void Reflect.deleteProperty(workspaces, 'openPath')
}

const REMOTE_CALL = 'openWorkspacePath'

type RemoteCall = (request: { path: string }, ...rest: unknown[]) => Promise<unknown>

/** Later versions have a getter, which binds a call to the host for whoever reads it. That call fails by its result. */
export function divertRemoteCall(calls: object, translate: Translate): (() => void) | undefined {
  const original = Object.getOwnPropertyDescriptor(calls, REMOTE_CALL)
  if (!original?.get || !original.configurable) return undefined
  Object.defineProperty(calls, REMOTE_CALL, {
    get(this: object): RemoteCall {
      const open = original.get?.call(this) as RemoteCall
      return (request, ...rest) =>
        translate(request.path).then(
          (path) => open({ ...request, path }, ...rest),
          ({ message }: Error) => ({ ok: false, error: { code: 'gateway/bad-request', message, details: {} } }),
        )
    },
  })
  return () => void Object.defineProperty(calls, REMOTE_CALL, original)
}
