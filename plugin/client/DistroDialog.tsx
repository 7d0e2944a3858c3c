import { useState, type FormEvent } from 'react'
import { call, type Form } from './api.js'
import { ColorChoice } from './ColorChoice.js'
import { TestReport, useTest } from './ConnectionTest.js'
import { Field, headline, ProblemNotice } from './controls.js'
import { Dialog } from './Dialog.js'
import { MachineFooter } from './MachineFooter.js'
import { t } from './text.js'
import { useAction } from './useAction.js'

/** Edits a machine that is a WSL distribution, which has no address and no login. */
export function DistroDialog({ initial, onSaved, onClose }: { initial: Form; onSaved?: (id: string) => void; onClose: () => void }) {
  const [form, setForm] = useState(initial)
  const action = useAction()
  const test = useTest()
  const problem = action.problem ?? test.problem
  const faultyField = ['user', 'name'].find((field) => problem?.code.split('.')[0] === field)

  const change = (fields: Partial<Form>): void => {
    setForm({ ...form, ...fields })
    action.clear()
    test.clear()
  }
  const text = (field: 'user' | 'name' | 'automountRoot') => ({
    label: t(`form.${field}`), value: form[field] ?? '', error: problem && field === faultyField ? headline(problem) : undefined, onText: (value: string) => change({ [field]: value }),
  })
  const save = (event: FormEvent): void => {
    event.preventDefault()
    action.run(async () => {
      const id = await call('save', form)
      onSaved?.(id)
      onClose()
    })
  }
  return (
    <Dialog title={t('machine.edit.title', { name: initial.name })} size="medium" onClose={onClose}>
      <form onSubmit={save}>
        <div className="dr-body">
          <p className="dr-hint">{t('wsl.form.hint', { name: form.distro ?? '' })}</p>
          <div className="dr-columns">
            <Field {...text('user')} placeholder={t('wsl.user.placeholder')} data-autofocus />
            <Field {...text('name')} placeholder={form.distro} />
          </div>
          <div className="dr-columns">
            <Field {...text('automountRoot')} placeholder={t('wsl.automountRoot.placeholder')} />
            <ColorChoice value={form.color} onChoose={(color) => change({ color })} />
          </div>
          {!faultyField && <ProblemNotice problem={problem} />}
          <TestReport test={test} />
        </div>
        <MachineFooter test={test} onTest={() => (action.clear(), test.start(form, ''))} onCancel={onClose} />
      </form>
    </Dialog>
  )
}
