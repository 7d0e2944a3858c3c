import { useEffect, useState } from 'react'
import { problemOf, type Problem } from './api.js'
import type { Folder } from './host.js'

export interface Listing {
  path: string
  home: string
  crumbs: Folder[]
  entries: Folder[]
  truncated?: boolean
}

/** The folders of one computer. */
export interface Source {
  /** With no path, lists the home folder. */
  list(path: string | undefined, signal?: AbortSignal): Promise<Listing>
  /** Returns the new folder's path. */
  create(path: string, name: string): Promise<string>
  /** Returns the local folder that DSH is to open for a path. */
  workspace(path: string): Promise<string>
}

export interface Navigation {
  /** The last folder that could be listed. */
  listing: Listing | undefined
  loading: boolean
  /** Why the one asked for since could not. */
  problem: Problem | undefined
  go(path: string | undefined): void
  retry(): void
}

export function useListing(source: Source): Navigation {
  const [wanted, setWanted] = useState<{ path?: string }>({})
  const [shown, setShown] = useState<{ answers?: object; listing?: Listing; problem?: Problem }>({})
  useEffect(() => {
    const superseded = new AbortController()
    const { signal } = superseded
    source.list(wanted.path, signal).then(
      (listing) => signal.aborted || setShown({ answers: wanted, listing }),
      (error: unknown) => signal.aborted || setShown(({ listing }) => ({ answers: wanted, listing, problem: problemOf(error) })),
    )
    return () => superseded.abort()
  }, [source, wanted])

  const loading = shown.answers !== wanted
  return { listing: shown.listing, loading, problem: loading ? undefined : shown.problem, go: (path) => setWanted({ path }), retry: () => setWanted({ ...wanted }) }
}
