import { useId } from 'react'
import { tinted } from './controls.js'
import { t } from './text.js'

/** The registry gives new machines these in turn. */
const PALETTE = [
  ['blue', '#2f81f7'], ['orange', '#d1711f'], ['green', '#2da44e'], ['purple', '#a371f7'],
  ['pink', '#db61a2'], ['teal', '#1b9aaa'], ['gold', '#bf8700'], ['red', '#e5534b'],
] as const

export function unusedColor(used: string[]): string {
  return PALETTE.find(([, color]) => !used.includes(color))?.[1] ?? ''
}

export function ColorChoice({ value, onChoose }: { value: string; onChoose: (color: string) => void }) {
  const group = useId()
  const custom = value !== '' && !PALETTE.some(([, color]) => color === value)
  return (
    <fieldset className="dr-field">
      <legend>{t('form.color')}</legend>
      <div className="dr-swatches">
        {PALETTE.map(([name, color]) => (
          <input key={name} type="radio" name={group} aria-label={t(`color.${name}`)} style={tinted(color)} checked={color === value} onChange={() => onChoose(color)} />
        ))}
        <input type="color" aria-label={t('form.color.custom')} data-chosen={custom} style={tinted(value)} value={/^#.{6}$/.test(value) ? value : '#808080'} onChange={(event) => onChoose(event.target.value)} />
      </div>
    </fieldset>
  )
}
