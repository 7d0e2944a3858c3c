import { useEffect, useId, useRef, useState, type ClipboardEvent, type FormEvent } from 'react'
import { call, connect, emptyForm, type Form } from './api.js'
import { ColorChoice, unusedColor } from './ColorChoice.js'
import { TestReport, useTest } from './ConnectionTest.js'
import { Field, headline, Notice, ProblemNotice, Remember } from './controls.js'
import { Dialog } from './Dialog.js'
import { DistroDialog } from './DistroDialog.js'
import { JumpHosts } from './JumpHosts.js'
import { useLive } from './live.js'
import { MachineFooter } from './MachineFooter.js'
import { Offers } from './Offers.js'
import { t } from './text.js'
import { useAction } from './useAction.js'

const FIELDS = ['host', 'port', 'user', 'name', 'keyFile', 'jump']
const SSH_LINE = /^\s*(\$ )?(\S*[\\/])?ssh(\.exe)?\s+\S/

const route = ({ host, port, user, login, keyFile, jump }: Form): string => JSON.stringify([host, port, user, login, keyFile, jump])

interface Props {
  initial: Form
  onSaved?: (id: string) => void
  onClose: () => void
}

/** Adds a machine, or edits the one whose form has an id. */
export function MachineDialog(props: Props) {
  return props.initial.distro ? <DistroDialog {...props} /> : <SshDialog {...props} />
}

function SshDialog({ initial, onSaved, onClose }: Props) {
  const { machines } = useLive()
  const saved = machines.filter(({ status }) => status !== 'removed').map((machine) => machine.form)
  const [form, setForm] = useState(() => ({ ...initial, color: initial.color || unusedColor(saved.map(({ color }) => color)) }))
  const [typedPassword, setPassword] = useState('')
  const [leftOut, setLeftOut] = useState<string[]>([])
  const [editedHop, setEditedHop] = useState<number>()
  const [newHop, setNewHop] = useState<{ at: number; id: string }>()
  const action = useAction()
  const test = useTest()
  const loginGroup = useId()
  const body = useRef<HTMLDivElement>(null)

  const password = form.login === 'password' ? typedPassword : ''
  const problem = action.problem ?? test.problem
  const faultyField = FIELDS.find((field) => problem?.code.split('.')[0] === field)
  const errorOf = (field: string): string | undefined => (problem && field === faultyField ? headline(problem) : undefined)
  useEffect(() => void body.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus(), [problem])

  const change = (fields: Partial<Form>): void => {
    setForm((old) => ({ ...old, ...fields }))
    action.clear()
    // A result says nothing about other settings.
    if (test.problem || route({ ...form, ...fields }) !== route(form)) test.clear()
  }
  const text = (field: 'host' | 'port' | 'user' | 'name' | 'keyFile') => ({
    label: t(`form.${field}`), value: form[field], error: errorOf(field), onText: (value: string) => change({ [field]: value }),
  })

  const fillFrom = async (line: string): Promise<Form> => {
    const parsed = await call('parse', { text: line })
    const { host, port, user, jump, keyFile } = parsed.form
    const filled: Form = { ...form, host, port, user, jump, ...(keyFile && { login: 'key', keyFile }) }
    change(filled)
    setLeftOut(parsed.leftOut)
    return filled
  }
  const paste = (event: ClipboardEvent): void => {
    const line = event.clipboardData.getData('text')
    if (!SSH_LINE.test(line) || (event.target as HTMLInputElement).type === 'password') return
    event.preventDefault()
    action.run(() => fillFrom(line))
  }
  /** A line that was typed is read first, for the person to see what it means. */
  const unlessLine = (work: () => void): void => (SSH_LINE.test(form.host) ? action.run(() => fillFrom(form.host)) : work())

  const finish = (id: string): void => {
    onSaved?.(id)
    onClose()
  }
  const save = (event: FormEvent): void => {
    event.preventDefault()
    unlessLine(() =>
      action.run(async () => {
        const id = await call('save', form)
        if (password || !form.id || route(form) !== route(initial)) connect(id, password)
        finish(id)
      }),
    )
  }

  // The service names a new jump host, which the view then shows.
  const newHopName = saved.find(({ id }) => id === newHop?.id)?.name
  if (newHop && newHopName) {
    setNewHop(undefined)
    setForm({ ...form, jump: form.jump.with(newHop.at, newHopName) })
  }
  const hopForm = (hop = ''): Form => saved.find(({ name }) => name.toLowerCase() === hop.toLowerCase()) ?? { ...emptyForm, host: hop }

  return (
    <Dialog title={initial.id ? t('machine.edit.title', { name: initial.name }) : t('machine.add')} size="medium" onClose={onClose}>
      <form onSubmit={save} onPaste={paste}>
        <div ref={body} className="dr-body">
          {!initial.id && <Offers onAdded={finish} />}
          <div className="dr-columns dr-columns-address">
            <Field {...text('host')} placeholder={t('form.host.placeholder')} data-autofocus />
            <Field {...text('port')} placeholder="22" inputMode="numeric" />
          </div>
          {leftOut.length > 0 && <Notice tone="warning" title={t('form.leftOut', { settings: leftOut.join(', ') })} />}
          <div className="dr-columns">
            <Field {...text('user')} placeholder={t('form.user.placeholder')} />
            <Field {...text('name')} placeholder={t('form.name.placeholder')} />
          </div>
          <div className="dr-columns">
            <fieldset className="dr-field">
              <legend>{t('form.login')}</legend>
              <div className="dr-segments">
                {(['agent', 'key', 'password'] as const).map((login) => (
                  <label key={login}>
                    <input type="radio" name={loginGroup} checked={form.login === login} onChange={() => change({ login })} />
                    {t(`form.login.${login}`)}
                  </label>
                ))}
              </div>
            </fieldset>
            <ColorChoice value={form.color} onChoose={(color) => change({ color })} />
          </div>
          {form.login === 'agent' && <p className="dr-hint">{t('form.agent.hint')}</p>}
          {form.login === 'key' && <Field {...text('keyFile')} placeholder="~/.ssh/id_ed25519" />}
          {form.login === 'password' && <Field label={t('ask.password.label')} type="password" autoComplete="new-password" placeholder={t(initial.id ? 'form.password.unchanged' : 'form.password.placeholder')} value={typedPassword} onText={(typed) => (setPassword(typed), test.clear())} />}
          {(form.login === 'password' || initial.remember) && <Remember checked={form.remember} onToggle={(remember) => change({ remember })} />}
          <JumpHosts hops={form.jump} saved={saved.filter(({ id, distro }) => id !== form.id && !distro)} error={errorOf('jump')} onChange={(jump) => change({ jump })} onEditLogin={setEditedHop} />
          {!faultyField && <ProblemNotice problem={problem} />}
          <TestReport test={test} />
        </div>
        <MachineFooter test={test} onTest={() => unlessLine(() => (action.clear(), test.start(form, password)))} onCancel={onClose} />
      </form>
      {editedHop !== undefined && <MachineDialog initial={hopForm(form.jump[editedHop])} onSaved={(id) => setNewHop({ at: editedHop, id })} onClose={() => setEditedHop(undefined)} />}
    </Dialog>
  )
}
