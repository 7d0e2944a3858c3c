import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useState, type FormEvent } from 'react'
import { Field, headline } from './controls.js'
import { Dialog } from './Dialog.js'
import { t } from './text.js'
import { useAction } from './useAction.js'

export function NewFolder({ parent, create, onClose }: { parent: string; create: (name: string) => Promise<void>; onClose: () => void }) {
  const [name, setName] = useState('')
  const action = useAction()
  const submit = (event: FormEvent): void => {
    event.preventDefault()
    action.run(() => create(name.trim()))
  }
  return (
    <Dialog title={t('folders.new')} size="small" onClose={onClose}>
      <p className="dr-subtitle dr-hint">{parent}</p>
      <form onSubmit={submit}>
        <div className="dr-body">
          <Field label={t('folders.new.name')} value={name} error={action.problem && headline(action.problem)} onText={(text) => (setName(text), action.clear())} data-autofocus />
        </div>
        <footer>
          <Button variant="outline" onClick={onClose}>
            {t('cancel')}
          </Button>
          <Button variant="primary" type="submit" disabled={name.trim() === ''}>
            {t('folders.create')}
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}
