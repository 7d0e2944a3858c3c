// The live view of the machines, kept by a long poll.

import { call, problemOf, type Machine, type Problem, type View, type Workspace } from './api.js'
import { useObservable, type Observable } from './host.js'

const RETRY_MS = 2000

export interface Live extends View {
  loaded: boolean
  /** Why the view may be out of date. */
  problem?: Problem
}

let current: Live = { loaded: false, revision: '', machines: [], questions: [], tests: {} }
const listeners = new Set<() => void>()

export const live: Observable<Live> = {
  getSnapshot: () => current,
  subscribe(listener) {
    listeners.add(listener)
    return () => listeners.delete(listener)
  },
}

export function useLive(): Live {
  return useObservable(live)
}

export function findWorkspace(machines: Machine[], anchor: string | undefined): { machine: Machine; workspace: Workspace } | undefined {
  return machines.flatMap((machine) => machine.workspaces.map((workspace) => ({ machine, workspace }))).find(({ workspace }) => workspace.anchor === anchor)
}

/** Connections end with the service. */
function unconnected(machine: Machine): Machine {
  return machine.status === 'removed' ? machine : { ...machine, status: 'idle', latencyMs: undefined }
}

function show(next: Live): void {
  current = next
  for (const listener of listeners) listener()
}

/** A browser allows a site six connections, so one tab polls for all and DSH keeps the rest. */
export function startWatching(): () => void {
  const stopped = new AbortController()
  const { signal } = stopped
  const tabs = new BroadcastChannel('dshremote')
  let polling = false
  const share = (message: Live | 'hello'): void => {
    // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a channel has no target origin
    if (!signal.aborted) tabs.postMessage(message)
  }
  tabs.addEventListener('message', ({ data }: MessageEvent<Live | 'hello'>) => {
    if (data !== 'hello') show(data)
    else if (polling) share(current)
  })

  const poll = async (): Promise<void> => {
    polling = true
    while (!signal.aborted) {
      try {
        show({ ...(await call('watch', { revision: current.revision }, signal)), loaded: true })
      } catch (error) {
        show({ ...current, loaded: true, revision: '', machines: current.machines.map(unconnected), questions: [], problem: problemOf(error) })
      }
      share(current)
      if (current.problem) await new Promise((resolve) => setTimeout(resolve, RETRY_MS))
    }
  }
  share('hello')
  // Only secure origins, loopback among them, have locks.
  const turn = isSecureContext ? navigator.locks.request('dshremote', { signal }, poll) : poll()
  turn.catch(() => {})
  return () => {
    stopped.abort()
    tabs.close()
  }
}
