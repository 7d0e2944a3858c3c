import { Button } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useState } from 'react'
import { call, connect, problemOf, type Distro, type Problem } from './api.js'
import { ProblemNotice } from './controls.js'
import { Icon } from './Icon.js'
import { useLive } from './live.js'
import { t } from './text.js'
import { useAction } from './useAction.js'

/** Listing takes a moment, so each new view starts from the last answer. */
let lastListed: Distro[] = []

/** The WSL distributions: none on a computer without WSL. Listing starts none of them. */
function useDistros(): { distros: Distro[]; problem?: Problem; refresh(): Promise<void> } {
  const [listed, setListed] = useState<{ distros: Distro[]; problem?: Problem }>({ distros: lastListed })
  const refresh = (): Promise<void> =>
    call('distros', {}).then(
      (distros) => setListed({ distros: (lastListed = distros) }),
      (error: unknown) => {
        // That the service is out of reach says nothing of WSL, and the live view shows it.
        const problem = problemOf(error)
        if (problem.code === 'distros') setListed({ distros: (lastListed = []), problem })
      },
    )
  const connected = useLive().machines.filter(({ form, status }) => form.distro && status === 'connected').length
  useEffect(() => void refresh(), [connected])
  return { ...listed, refresh }
}

/** A click makes a distribution a machine, unless it is one, and starts it. */
export function Distros({ chosen, onChoose }: { chosen?: string; onChoose?: (id: string) => void }) {
  const { distros, problem, refresh } = useDistros()
  const action = useAction()
  if (distros.length === 0 && !problem) return null
  const use = async (distro: string): Promise<void> => {
    const id = await call('use-distro', { distro })
    connect(id)
    onChoose?.(id)
  }
  return (
    <div className="dr-distros">
      <div className="dr-chips" role="group" aria-label={t('wsl.distros')}>
        <span className="dr-hint">WSL</span>
        {distros.map(({ name, running, default: isDefault }) => (
          <Button key={name} size="sm" variant="outline" aria-current={name.toLowerCase() === chosen?.toLowerCase()} onClick={() => action.run(() => use(name))}>
            <bdi className="dr-clip">{name}</bdi>{' '}
            <span className={`dr-status ${running ? 'dr-status-connected' : ''}`}>
              {t(running ? 'wsl.running' : 'wsl.stopped')}
              {isDefault && ` · ${t('wsl.default')}`}
            </span>
          </Button>
        ))}
        <Button size="sm" icon={<Icon name={action.busy ? 'spinner' : 'refresh'} />} aria-label={t('wsl.refresh')} title={t('wsl.refresh')} onClick={() => action.run(refresh)} />
      </div>
      <ProblemNotice problem={problem ?? action.problem} />
    </div>
  )
}

/** Where the work on a folder of this computer is to run. The empty value is here. */
export function RunIn({ value, onChoose }: { value: string; onChoose: (distro: string) => void }) {
  const { distros } = useDistros()
  if (distros.length === 0) return null
  return (
    <label className="dr-row dr-machine-bar">
      <span className="dr-hint">{t('wsl.runIn')}</span>
      <span className="dr-select">
        <Icon name="server" />
        <select aria-label={t('wsl.runIn')} value={value} onChange={(event) => onChoose(event.target.value)}>
          <option value="">{t('wsl.runIn.here')}</option>
          {distros.map(({ name }) => (
            <option key={name} value={name}>
              WSL · {name}
            </option>
          ))}
        </select>
        <Icon name="chevron" />
      </span>
    </label>
  )
}
