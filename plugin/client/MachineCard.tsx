import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState } from 'react'
import { call, connect, type Machine } from './api.js'
import { TestButton, TestReport, useTest } from './ConnectionTest.js'
import { ProblemNotice, Status, tinted } from './controls.js'
import { Dialog } from './Dialog.js'
import { Icon } from './Icon.js'
import { MachineDialog } from './MachineDialog.js'
import { t } from './text.js'
import { Trouble } from './Trouble.js'
import { useAction } from './useAction.js'

export function MachineCard({ machine, onRemoved }: { machine: Machine; onRemoved: () => void }) {
  const { form, status } = machine
  const [dialog, setDialog] = useState<'edit' | 'remove'>()
  const test = useTest()
  const close = (): void => setDialog(undefined)
  return (
    <article className="dr-card" aria-label={form.name}>
      <div className="dr-row">
        <span className="dr-tile" style={tinted(form.color)}>
          <Icon name="server" />
        </span>
        <div className="dr-spacer">
          <h3 className="dr-clip">{form.name}</h3>
          <p className="dr-hint">
            {machine.destination === form.name ? `ssh ${form.name}` : machine.destination} {form.jump.length > 0 && t('machine.through', { hops: form.jump.join(', ') })}
          </p>
        </div>
        <Status machine={machine} />
      </div>
      <Trouble machine={machine} stranded={t('machine.stranded.all')} />
      <Workspaces machine={machine} />
      {status !== 'removed' && (
        <>
          <div className="dr-row">
            <TestButton test={test} size="sm" onStart={() => test.start(form, '')} />
            {status === 'idle' && (
              <Button size="sm" variant="outline" onClick={() => connect(form.id)}>
                {t('machine.connect')}
              </Button>
            )}
            <span className="dr-spacer" />
            <Button size="sm" onClick={() => (test.clear(), setDialog('edit'))}>
              {t('machine.edit')}
            </Button>
            <Button size="sm" className="dr-danger" onClick={() => (test.clear(), setDialog('remove'))}>
              {t('machine.remove')}
            </Button>
          </div>
          <ProblemNotice problem={test.problem} />
          <TestReport test={test} />
        </>
      )}
      {dialog === 'edit' && <MachineDialog initial={form} onClose={close} />}
      {/* The button that had the focus goes with the machine. */}
      {dialog === 'remove' && <RemoveDialog machine={machine} onClose={close} onRemoved={() => (close(), setTimeout(onRemoved))} />}
    </article>
  )
}

function Workspaces({ machine: { workspaces } }: { machine: Machine }) {
  if (workspaces.length === 0) return null
  return (
    <ul className="dr-workspaces" aria-label={t('machine.workspaces')}>
      {workspaces.map(({ anchor, path }) => (
        <li key={anchor}>
          <Icon name="folder" />
          <bdi>{path}</bdi>
        </li>
      ))}
    </ul>
  )
}

function RemoveDialog({ machine, onClose, onRemoved }: { machine: Machine; onClose: () => void; onRemoved: () => void }) {
  const action = useAction()
  return (
    <Dialog title={t('remove.title', { name: machine.form.name })} size="small" onClose={onClose}>
      <div className="dr-body">
        <p>{t(machine.workspaces.length > 0 ? 'remove.strands' : 'remove.strands.none')}</p>
        <Workspaces machine={machine} />
        <p className="dr-hint">{t('remove.effect')}</p>
        <ProblemNotice problem={action.problem} />
      </div>
      <footer>
        <Button variant="outline" data-autofocus onClick={onClose}>
          {t('cancel')}
        </Button>
        <Button variant="outline" className="dr-danger" onClick={() => action.run(() => call('remove', { machine: machine.form.id }).then(onRemoved))}>
          {t('machine.remove')}
        </Button>
      </footer>
    </Dialog>
  )
}
