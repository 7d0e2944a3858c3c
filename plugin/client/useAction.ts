import { useState } from 'react'
import { problemOf, type Problem } from './api.js'

export interface Action {
  busy: boolean
  problem: Problem | undefined
  /** Does nothing while an earlier run is under way. */
  run(work: () => Promise<unknown>): void
  clear(): void
}

/** What a button starts: whether it is under way, and how it failed. */
export function useAction(): Action {
  const [state, setState] = useState<{ busy?: boolean; problem?: Problem }>({})
  return {
    busy: state.busy === true,
    problem: state.problem,
    run(work) {
      if (state.busy) return
      setState({ busy: true })
      work().then(
        () => setState({}),
        (error: unknown) => setState({ problem: problemOf(error) }),
      )
    },
    clear: () => setState(({ busy }) => ({ busy })),
  }
}
