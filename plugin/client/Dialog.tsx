import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useId, useLayoutEffect, useRef, type ReactNode, type SyntheticEvent } from 'react'
import { createPortal } from 'react-dom'
import { Icon } from './Icon.js'
import { t } from './text.js'

/** React passes events up through portals, into the part of DSH that holds our slot. */
const keepInside = (event: SyntheticEvent): void => event.stopPropagation()

/**
 * Looks like DSH's Modal, but is the browser's own dialog: that keeps the focus inside, gives it
 * back afterwards, and lets Escape close only the topmost. It starts on the `data-autofocus` element,
 * unless it `interrupts` someone's typing, which must not end up there.
 */
export function Dialog(props: { title: string; size: 'small' | 'medium' | 'large'; beside?: ReactNode; interrupts?: boolean; onClose: () => void; children: ReactNode }) {
  const element = useRef<HTMLDialogElement>(null)
  const titleId = useId()
  useLayoutEffect(() => {
    const dialog = element.current
    dialog?.showModal()
    const start = props.interrupts ? dialog : dialog?.querySelector<HTMLElement>('[data-autofocus]')
    start?.focus()
    return () => dialog?.close()
  }, [])

  const cancel = (event: KeyboardEvent | SyntheticEvent): void => {
    event.preventDefault()
    event.stopPropagation()
    props.onClose()
  }
  // Left alone, Escape also closes DSH's settings, and Chromium closes a dialog that no click opened together with the one below.
  useEffect(() => {
    const escape = (event: KeyboardEvent): void => {
      const topmost = [...document.querySelectorAll('.dr-dialog')].at(-1) === element.current
      if (event.key === 'Escape' && topmost && !event.isComposing && !event.defaultPrevented) cancel(event)
    }
    window.addEventListener('keydown', escape, true)
    return () => window.removeEventListener('keydown', escape, true)
  })
  return createPortal(
    <dialog ref={element} tabIndex={-1} className={`dr dr-dialog dr-dialog-${props.size}`} aria-labelledby={titleId} onCancel={cancel} onKeyDown={keepInside} onClick={keepInside} onPaste={keepInside} onSubmit={keepInside}>
      <header>
        <h2 id={titleId}>{props.title}</h2>
        {props.beside}
        <Button className="dr-icon-button" aria-label={t('close')} onClick={props.onClose}>
          <Icon name="close" />
        </Button>
      </header>
      {props.children}
    </dialog>,
    document.body,
  )
}
