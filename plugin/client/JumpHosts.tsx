import { Button, Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useId } from 'react'
import type { Form } from './api.js'
import { Icon } from './Icon.js'
import { t } from './text.js'

/** A jump host that is a saved machine has that machine's login. Any other logs in as with ssh -J. */
export function JumpHosts(props: { hops: string[]; saved: Form[]; error: string | undefined; onChange: (hops: string[]) => void; onEditLogin: (at: number) => void }) {
  const { hops, onChange } = props
  const suggestions = useId()
  return (
    <fieldset className="dr-field">
      <legend hidden={hops.length === 0}>{t('form.jump')}</legend>
      {hops.map((hop, at) => (
        <div key={at} className="dr-row">
          <Input className="dr-input" list={suggestions} autoFocus={hop === ''} spellCheck={false} aria-label={t('form.jump.number', { number: at + 1 })} placeholder={t('form.jump.placeholder')} value={hop} onChange={(event) => onChange(hops.with(at, event.target.value))} />
          <Button size="sm" variant="outline" onClick={() => props.onEditLogin(at)}>
            {t('form.jump.login')}
          </Button>
          <Button className="dr-icon-button" aria-label={t('form.jump.remove', { number: at + 1 })} onClick={() => onChange(hops.toSpliced(at, 1))}>
            <Icon name="close" />
          </Button>
        </div>
      ))}
      <datalist id={suggestions}>
        {props.saved.map(({ id, name }) => (
          <option key={id} value={name} />
        ))}
      </datalist>
      {props.error && (
        <p className="dr-error" role="alert">
          {props.error}
        </p>
      )}
      <Button size="sm" className="dr-inline-button" icon={<Icon name="plus" />} onClick={() => onChange([...hops, ''])}>
        {t('form.jump.add')}
      </Button>
    </fieldset>
  )
}
