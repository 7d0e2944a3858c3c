// The small parts that several screens share.

import { Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useId, type CSSProperties, type InputHTMLAttributes, type ReactNode } from 'react'
import type { Form, Machine, Problem } from './api.js'
import { Icon, type IconName } from './Icon.js'
import { advice, sentence, spoken, t, tryT } from './text.js'

type InputProps = InputHTMLAttributes<HTMLInputElement>

/** The colour is set as one property's value, and so cannot become other CSS. */
export function tinted(color: string): CSSProperties {
  return { '--dr-color': color || 'gray' } as CSSProperties
}

export function Badge({ form }: { form: Form }) {
  return (
    <span className="dr-badge" style={tinted(form.color)}>
      <Icon name="server" />
      <bdi>{form.name}</bdi>
    </span>
  )
}

export function Status({ machine: { status, latencyMs } }: { machine: Machine }) {
  return (
    <span className={`dr-status dr-status-${status}`}>
      {status === 'connecting' && <Icon name="spinner" />}
      {t(`status.${status}`)}
      {latencyMs !== undefined && ` · ${latencyMs} ms`}
    </span>
  )
}

export function Field({ label, error, onText, ...input }: { label: string; error?: string; onText: (text: string) => void } & InputProps) {
  const id = useId()
  return (
    <div className="dr-field">
      <label htmlFor={id}>{label}</label>
      <Input id={id} className="dr-input" autoComplete="off" autoCapitalize="off" spellCheck={false} aria-invalid={error !== undefined} aria-describedby={`${id}-error`} onChange={(event) => onText(event.target.value)} {...input} />
      {error && (
        <p id={`${id}-error`} className="dr-error" role="alert">
          {error}
        </p>
      )}
    </div>
  )
}

export function Checkbox({ children, onToggle, ...input }: { onToggle: (checked: boolean) => void } & InputProps) {
  return (
    <label className="dr-checkbox">
      <input type="checkbox" onChange={(event) => onToggle(event.target.checked)} {...input} />
      <span>{children}</span>
    </label>
  )
}

export function Remember(props: { checked: boolean; disabled?: boolean; onToggle: (checked: boolean) => void }) {
  return (
    <Checkbox {...props}>
      {t('form.remember')} <span className="dr-hint">{t('form.remember.hint')}</span>
    </Checkbox>
  )
}

export function Notice({ tone, title, children, actions }: { tone: 'error' | 'warning'; title: string; children?: ReactNode; actions?: ReactNode }) {
  return (
    <div className={`dr-notice dr-notice-${tone}`} role="alert">
      <Icon name="alert" />
      <div>
        <p>{title}</p>
        {children}
      </div>
      {actions && <span className="dr-actions">{actions}</span>}
    </div>
  )
}

/** Fills a space that has nothing else to show. */
export function Placeholder({ icon, title, children }: { icon: IconName; title: string; children?: ReactNode }) {
  return (
    <div className="dr-placeholder" role="status">
      <Icon name={icon} />
      <p>{title}</p>
      {children}
    </div>
  )
}

export function stageName({ stage, hop }: { stage?: string; hop?: string }): string {
  const name = tryT(`stage.${stage ?? 'note'}`) ?? stage ?? ''
  return hop ? `${name} (${hop})` : name
}

export function headline(problem: Problem): string {
  return tryT(`problem.at.${problem.stage}`) ?? tryT(`problem.${problem.code}`) ?? sentence(spoken(problem.message))
}

/** Our own words for these leave nothing to add. */
const SELF_EXPLAINING = ['unattended', 'dismissed', 'lost']

/** The cause in the service's own words, and the way out. */
export function Cause({ problem }: { problem: Problem }) {
  if (SELF_EXPLAINING.includes(problem.code)) {
    return (
      <p className="dr-hint" title={problem.message}>
        {headline(problem)}
      </p>
    )
  }
  const fix = advice(problem.stage, problem.fix)
  const cause = problem.stage ? t('stage.cause', { stage: stageName(problem), cause: spoken(problem.message) }) : sentence(spoken(problem.message))
  return (
    <>
      <p className="dr-hint">{cause}</p>
      {fix && <p className="dr-hint">{fix}</p>}
    </>
  )
}

/** What goes under a problem's headline, if that does not say it all. */
export function Particulars({ problem }: { problem: Problem }) {
  return tryT(`problem.${problem.code}`) && !SELF_EXPLAINING.includes(problem.code) ? <Cause problem={problem} /> : null
}

export function ProblemNotice({ problem }: { problem: Problem | undefined }) {
  if (!problem) return null
  return (
    <Notice tone="error" title={headline(problem)}>
      <Particulars problem={problem} />
    </Notice>
  )
}
