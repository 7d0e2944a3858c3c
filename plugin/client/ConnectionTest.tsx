import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useRef, useState } from 'react'
import { call, problemOf, type Form, type Problem, type Step } from './api.js'
import { stageName } from './controls.js'
import { Icon } from './Icon.js'
import { useLive } from './live.js'
import { advice, spoken, t } from './text.js'

type State = { phase: 'idle'; problem?: Problem } | { phase: 'running'; run: string } | { phase: 'ended' | 'cancelled'; steps: Step[] }

export interface Test {
  phase: State['phase']
  steps: Step[]
  /** Why the test could not start. */
  problem: Problem | undefined
  start(form: Form, password: string): void
  cancel(): void
  clear(): void
}

/** Dropping the call is what cancels a test, so closing the dialog or the page does too. */
export function useTest(): Test {
  const [state, setState] = useState<State>({ phase: 'idle' })
  const running = useRef<AbortController>()
  useEffect(() => () => running.current?.abort(), [])
  const { tests } = useLive()
  // The view drops a test's steps a moment before the call returns them.
  const seen = useRef<Step[]>([])
  if (state.phase === 'running') seen.current = tests[state.run] ?? seen.current

  const replace = (next: State): void => {
    running.current?.abort()
    setState(next)
  }
  return {
    phase: state.phase,
    steps: 'steps' in state ? state.steps : seen.current,
    problem: state.phase === 'idle' ? state.problem : undefined,
    start(form, password) {
      const run = crypto.getRandomValues(new Uint32Array(2)).join('-')
      seen.current = []
      replace({ phase: 'running', run })
      const { signal } = (running.current = new AbortController())
      call('test', { run, form, password }, signal).then(
        (steps) => signal.aborted || setState({ phase: 'ended', steps }),
        (error: unknown) => signal.aborted || setState({ phase: 'idle', problem: problemOf(error) }),
      )
    },
    cancel: () => replace({ phase: 'cancelled', steps: seen.current }),
    clear: () => replace({ phase: 'idle' }),
  }
}

export function TestButton({ test, size, onStart }: { test: Test; size?: 'sm'; onStart: () => void }) {
  const running = test.phase === 'running'
  return (
    <Button variant="outline" size={size} onClick={running ? test.cancel : onStart}>
      {t(running ? 'test.cancel' : 'test.start')}
    </Button>
  )
}

const MARKS = {
  ok: { icon: 'check', label: 'test.ok' },
  warning: { icon: 'alert', label: 'test.warning' },
  failed: { icon: 'close', label: 'test.step.failed' },
} as const

export function TestReport({ test: { phase, steps } }: { test: Test }) {
  const end = useRef<HTMLDivElement>(null)
  useEffect(() => void end.current?.scrollIntoView({ block: 'nearest' }), [phase, steps.length])
  if (phase === 'idle') return null
  return (
    <section className="dr-test" aria-label={t('test.title')}>
      <ol>
        {steps.map((step, at) => (
          <li key={at} className={`dr-step-${step.status}`}>
            <span role="img" aria-label={t(MARKS[step.status].label)}>
              <Icon name={MARKS[step.status].icon} />
            </span>
            <span>{stageName(step)}</span>
            <span className="dr-step-detail">
              {step.stage === 'round trip' && step.status === 'ok' ? '' : spoken(step.detail)}
              {step.status === 'warning' && <span>{advice(step.stage, step.fix)}</span>}
            </span>
            <span className="dr-step-time">{step.ms !== undefined && `${step.ms < 10 ? step.ms.toFixed(1) : Math.round(step.ms)} ms`}</span>
          </li>
        ))}
      </ol>
      <div ref={end} role="status" className="dr-verdict">
        <Verdict phase={phase} steps={steps} />
      </div>
    </section>
  )
}

function Verdict({ phase, steps }: Pick<Test, 'phase' | 'steps'>) {
  if (phase === 'cancelled') return <p>{t('test.cancelled')}</p>
  const failed = steps.find((step) => step.status === 'failed')
  const [icon, tone, text] =
    phase === 'running'
      ? (['spinner', 'running', t('test.running')] as const)
      : failed
        ? (['close', 'failed', t('test.failed', { stage: stageName(failed) })] as const)
        : (['check', 'ok', t(steps.some((step) => step.status === 'warning') ? 'test.limited' : 'test.passed')] as const)
  return (
    <>
      <p className={`dr-step-${tone}`}>
        <Icon name={icon} />
        {text}
      </p>
      {failed && <span>{advice(failed.stage, failed.fix)}</span>}
    </>
  )
}
