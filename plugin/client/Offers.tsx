import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useState } from 'react'
import { call, connect, emptyForm, type Offers as Offered } from './api.js'
import { ProblemNotice } from './controls.js'
import { Icon } from './Icon.js'
import { useLive } from './live.js'
import { t } from './text.js'
import { useAction } from './useAction.js'

const FIRST_ALIASES = 6

/** The machines that are one click away. After an import, `onAdded` gets no id. */
export function Offers({ onAdded }: { onAdded?: (id: string) => void }) {
  const [{ aliases, importable }, setOffers] = useState<Offered>({ aliases: [], importable: [] })
  const [limit, setLimit] = useState(FIRST_ALIASES)
  const action = useAction()
  const saved = useLive().machines.map(({ status, destination }) => (status === 'removed' ? '' : destination)).join()
  useEffect(() => {
    const stale = new AbortController()
    call('offers', {}, stale.signal).then(setOffers, () => {})
    return () => stale.abort()
  }, [saved])

  const add = async (host: string): Promise<void> => {
    const id = await call('save', { ...emptyForm, host })
    connect(id)
    onAdded?.(id)
  }
  const importAll = async (): Promise<void> => {
    const failed = await call('import', {})
    if (failed.length > 0) throw new Error(failed.map(({ name, detail }) => `${name}: ${detail}`).join('; '))
    onAdded?.('')
  }
  return (
    <>
      {aliases.length > 0 && (
        <div className="dr-chips" role="group" aria-label={t('offers.aliases')}>
          <span className="dr-hint">{t('offers.aliases')}</span>
          {aliases.slice(0, limit).map((alias) => (
            <Button key={alias} size="sm" variant="outline" icon={<Icon name="plus" />} aria-label={t('offers.add', { name: alias })} onClick={() => action.run(() => add(alias))}>
              {alias}
            </Button>
          ))}
          {aliases.length > limit && (
            <Button size="sm" onClick={() => setLimit(Infinity)}>
              {t('offers.more', { count: aliases.length - limit })}
            </Button>
          )}
        </div>
      )}
      {importable.length > 0 && (
        <div className="dr-chips" role="group" aria-label={t('offers.importable')}>
          <span className="dr-hint">{t('offers.importable')}</span>
          <Button size="sm" variant="outline" onClick={() => action.run(importAll)}>
            <span className="dr-clip">{t('offers.import', { names: importable.join(', ') })}</span>
          </Button>
        </div>
      )}
      <ProblemNotice problem={action.problem} />
    </>
  )
}
