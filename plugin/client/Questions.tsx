// What a login asks, whatever else is on the page.

import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useRef, useState, type FormEvent } from 'react'
import { call, type Answer, type HostKey, type Question } from './api.js'
import { Checkbox, Field, Notice, ProblemNotice, Remember } from './controls.js'
import { Dialog } from './Dialog.js'
import { useLive } from './live.js'
import { spoken, t } from './text.js'
import { useAction } from './useAction.js'

/** The rest of a message that is being typed must not go to a server as a password. */
const TYPING_PAUSE_MS = 3000

interface Props {
  question: Question
  answer: (answer: Answer) => void
}

export function Questions() {
  const [question] = useLive().questions
  const typingUntil = useRef(0)
  useEffect(() => {
    const note = ({ target, key }: KeyboardEvent): void => {
      const composing = target instanceof HTMLElement && (target.matches('textarea') || target.isContentEditable)
      typingUntil.current = composing && key !== 'Enter' ? Date.now() + TYPING_PAUSE_MS : 0
    }
    document.addEventListener('keydown', note, true)
    return () => document.removeEventListener('keydown', note, true)
  }, [])
  return question ? <QuestionDialog key={question.id} question={question} interrupts={Date.now() < typingUntil.current} /> : null
}

function QuestionDialog({ question, interrupts }: { question: Question; interrupts: boolean }) {
  const { id, kind, machine, hop, account } = question
  const action = useAction()
  const answer = (given: Answer): void => action.run(() => call('answer', { id, ...given }))
  const Body = question.hostKey ? KeyQuestion : kind === 'reconnect' ? ReconnectQuestion : SecretQuestion
  return (
    <Dialog title={t(`ask.${kind}`, { name: hop ?? machine })} size={question.hostKey ? 'medium' : 'small'} interrupts={interrupts} onClose={() => answer({ cancel: true })}>
      <div className="dr-subtitle">
        <p className="dr-hint">{hop ? `${account} · ${t('ask.hop', { name: machine })}` : account}</p>
        <ProblemNotice problem={action.problem} />
      </div>
      <Body question={question} answer={answer} />
    </Dialog>
  )
}

function SecretQuestion({ question, answer }: Props) {
  const [text, setText] = useState('')
  const [remember, setRemember] = useState(false)
  const always = useLive().machines.some(({ form }) => form.name === (question.hop ?? question.machine) && form.remember)
  const submit = (event: FormEvent): void => {
    event.preventDefault()
    answer({ text, remember })
  }
  const { kind } = question
  const serversLabel = kind === 'challenge' && question.text.replace(/[:\s]+$/, '')
  const label = serversLabel || t(kind === 'password' || kind === 'passphrase' ? `ask.${kind}.label` : 'ask.challenge.label')
  return (
    <form onSubmit={submit}>
      <div className="dr-body">
        {question.instruction && <blockquote>{question.instruction}</blockquote>}
        {kind === 'passphrase' && <p className="dr-hint">{spoken(question.text.replace(/[:\s]+$/, ''))}</p>}
        <Field label={label} type={question.echo ? 'text' : 'password'} autoComplete={kind === 'challenge' ? 'one-time-code' : 'off'} error={question.again ? t('ask.again') : undefined} value={text} onText={setText} data-autofocus />
        {question.mayRemember && <Remember checked={remember || always} disabled={always} onToggle={setRemember} />}
      </div>
      <footer>
        <Button variant="outline" onClick={() => answer({ cancel: true })}>
          {t('cancel')}
        </Button>
        <Button variant="primary" type="submit">
          {t('continue')}
        </Button>
      </footer>
    </form>
  )
}

function ReconnectQuestion({ answer }: Props) {
  return (
    <>
      <p className="dr-body">{t('ask.reconnect.text')}</p>
      <footer>
        <Button variant="outline" onClick={() => answer({ yes: false })}>
          {t('cancel')}
        </Button>
        <Button variant="primary" data-autofocus onClick={() => answer({ yes: true })}>
          {t('machine.reconnect')}
        </Button>
      </footer>
    </>
  )
}

/** Enter and Escape both refuse, and no single click accepts. */
function KeyQuestion({ question: { kind, hostKey }, answer }: Props) {
  const [checked, setChecked] = useState(false)
  return (
    <>
      <div className="dr-body">
        {kind === 'changed-host-key' ? <Notice tone="error" title={t('ask.changed-host-key.text')} /> : <p>{t('ask.unknown-host-key.text')}</p>}
        {hostKey?.known?.map((key, at) => <Fingerprint key={at} label={t('ask.key.known')} hostKey={key} />)}
        {hostKey && <Fingerprint label={t('ask.key.offered')} hostKey={hostKey.offered} />}
        <Checkbox checked={checked} onToggle={setChecked}>
          {t('ask.key.checked')}
        </Checkbox>
      </div>
      <footer>
        <Button variant="outline" className="dr-danger" disabled={!checked} onClick={() => answer({ yes: true })}>
          {t('ask.key.trust')}
        </Button>
        <Button variant="primary" data-autofocus onClick={() => answer({ yes: false })}>
          {t('ask.key.refuse')}
        </Button>
      </footer>
    </>
  )
}

function Fingerprint({ label, hostKey }: { label: string; hostKey: HostKey }) {
  return (
    <div className="dr-field">
      <p className="dr-hint" title={hostKey.source}>
        {hostKey.type ? `${label} · ${hostKey.type}` : label}
      </p>
      <code>{hostKey.fingerprint}</code>
    </div>
  )
}
