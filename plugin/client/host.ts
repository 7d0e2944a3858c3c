// What we use of DSH's page. Its versions name these things differently, so they are found by feature.

import { useSyncExternalStore, type ComponentType } from 'react'

export interface Observable<Value> {
  getSnapshot(): Value
  subscribe(listener: () => void): () => void
}

export interface HostWorkspace {
  workspaceId: string
  path: string
  title: string
  updatedAt?: string
}

export interface Folder {
  name: string
  path: string
  hidden?: boolean
}

interface LocalFolders {
  pickDirectory(): Promise<string | null>
  listDirectory(path?: string, signal?: AbortSignal): Promise<{ path: string; home: string; crumbs: Folder[]; entries: Folder[]; truncated: boolean }>
  createDirectory(path: string, name: string): Promise<string>
}

export interface Context {
  get(service: string): unknown
  inject(services: string[], use: (ctx: Context) => void): unknown
  effect(start: () => () => void, label: string): unknown
  connection: { rpc: { call(channel: string, endpoint: string, payload: unknown, signal?: AbortSignal): Promise<{ value?: unknown; error?: { message: string } }> } }
  locale: Observable<unknown> & {
    register(namespace: string, locale: string, dictionary: Record<string, string>): () => void
    bind(namespace: string): (key: string, values?: Record<string, unknown>) => string
  }
  slots: {
    inject(name: string, register: () => unknown): unknown
    register<Props>(options: { name: string }, component: ComponentType<Props>): unknown
  }
}

/** Set before anything of ours is drawn. */
export let host: Context

export function setHost(ctx: Context): void {
  host = ctx
}

export function localFolders(): LocalFolders {
  const services = ['uiWorkspace', 'workspaces'].map((name) => host.get(name) as Partial<LocalFolders> | undefined)
  return services.find((service) => service?.listDirectory) as LocalFolders
}

/** DSH's own workspaces, in the sidebar's order. */
export function hostWorkspaces(): Observable<{ items: readonly HostWorkspace[] }> | undefined {
  return (host.get('workspaces') as { list?: ReturnType<typeof hostWorkspaces> } | undefined)?.list
}

export function hostSessions(): Observable<{ byId: Record<string, { cwd?: string } | undefined> }> | undefined {
  return (host.get('sessions') as { list?: ReturnType<typeof hostSessions> } | undefined)?.list
}

export function useObservable<Value>(source: Observable<Value>): Value {
  return useSyncExternalStore((listener) => source.subscribe(listener), () => source.getSnapshot())
}
