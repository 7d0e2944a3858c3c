import { Button, Input } from '@deepseek-ai/dsh-client-ui-primitives'
import { useEffect, useId, useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import type { Problem } from './api.js'
import { Checkbox, headline, Particulars, Placeholder, ProblemNotice } from './controls.js'
import type { Flow } from './DirectoryFlow.js'
import { FolderList } from './FolderList.js'
import type { Folder } from './host.js'
import { Icon } from './Icon.js'
import { NewFolder } from './NewFolder.js'
import { t } from './text.js'
import { useAction } from './useAction.js'
import { useListing, type Listing, type Source } from './useListing.js'

const ABSOLUTE = /^([/~]|[a-z]:[\\/]|\\\\)/i
const ROWS_MOVED: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }

export function FolderBrowser({ source, recent = [], flow }: { source: Source; recent?: Folder[]; flow: Flow }) {
  const navigation = useListing(source)
  const { listing, loading, problem } = navigation
  const [filter, setFilter] = useState('')
  const [active, setActive] = useState(-1)
  const [showHidden, setShowHidden] = useState(false)
  const [creating, setCreating] = useState(false)
  const opening = useAction()
  const id = useId()

  const typedPath = pathIn(filter.trim(), listing)
  const folders = useMemo(() => matching(listing?.entries ?? [], filter.trim(), showHidden), [listing, filter, showHidden])
  const listed = listing !== undefined && !problem && !typedPath && folders.length > 0
  const settled = listing !== undefined && !loading && !problem

  const focusFilter = (): void => document.getElementById(`${id}-filter`)?.focus()
  const mounted = useRef(true)
  useEffect(() => {
    mounted.current = true
    // Someone who moves between tabs or machines by keyboard keeps their place.
    if (!document.activeElement?.matches('select, [role=tab]:focus-visible')) focusFilter()
    return () => void (mounted.current = false)
  }, [])

  const type = (text: string): void => {
    setFilter(text)
    setActive(text.trim() ? 0 : -1)
    opening.clear()
  }
  const go = (path: string | undefined): void => {
    type('')
    navigation.go(path)
    focusFilter()
  }
  const enterCreated = (path: string): void => {
    flushSync(() => setCreating(false)) // The focus cannot leave an open dialog.
    go(path)
  }
  const open = (path: string): void =>
    opening.run(async () => {
      const folder = await source.workspace(path === listing?.path ? path : (await source.list(path)).path)
      if (mounted.current) flow.onPicked(folder)
    })
  const marked = typedPath ?? (settled ? folders[active]?.path : undefined)
  // Whoever has filtered for a folder means that one, and never the one around it.
  const target = marked ?? (settled && !filter.trim() ? listing.path : undefined)
  const busy = flow.busy || opening.busy

  const keys = (event: KeyboardEvent): void => {
    const moved = ROWS_MOVED[event.key]
    const parent = listing?.crumbs.at(problem ? -1 : -2)
    if (event.nativeEvent.isComposing || busy) return
    if (moved !== undefined) setActive(Math.max(0, Math.min(active + moved, folders.length - 1)))
    else if (event.key === 'Enter' && (event.ctrlKey || event.metaKey) && target) open(target)
    else if (event.key === 'Enter' && marked) go(marked)
    else if (event.key === 'Backspace' && filter === '' && !event.repeat && parent) go(parent.path)
    else return
    event.preventDefault()
  }

  const content = (): ReactNode => {
    if (typedPath) return <Placeholder icon="folder" title={t('folders.go', { path: typedPath })} />
    if (problem) return <Unlisted problem={problem} onBack={listing && (() => go(listing.path))} onRetry={() => (navigation.retry(), focusFilter())} />
    if (listed) return <FolderList id={id} folders={folders} active={active} onEnter={(folder) => go(folder.path)} />
    if (!settled) return <Placeholder icon="spinner" title={t('loading')} />
    if (filter.trim()) return <Placeholder icon="search" title={t('folders.noMatch', { filter })} />
    return (
      <Placeholder icon="folder" title={t(listing.entries.length > 0 ? 'folders.onlyHidden' : 'folders.empty')}>
        <p className="dr-hint">{t('folders.empty.hint')}</p>
      </Placeholder>
    )
  }

  return (
    <>
      <div className="dr-body dr-browser">
        {recent.length > 0 && (
          <div className="dr-chips" role="group" aria-label={t('flow.recent')}>
            <span className="dr-hint">{t('flow.recent')}</span>
            {recent.map(({ name, path }) => (
              <Button key={path} size="sm" variant="outline" title={path} icon={<Icon name="folder" />} onClick={() => go(path)}>
                <bdi className="dr-clip">{name}</bdi>
              </Button>
            ))}
          </div>
        )}
        <div className="dr-pane" aria-busy={loading}>
          <div className="dr-row">
            <Crumbs listing={listing} onGo={go} />
            {loading && listed && <Icon name="spinner" />}
            <Input id={`${id}-filter`} className="dr-input" icon={<Icon name="search" />} role="combobox" aria-label={t('folders.filter')} aria-controls={id} aria-expanded={listed} aria-activedescendant={listed && active >= 0 ? `${id}-${active}` : undefined} placeholder={t('folders.filter')} autoComplete="off" spellCheck={false} value={filter} onChange={(event) => type(event.target.value)} onKeyDown={keys} />
          </div>
          {content()}
        </div>
        {listing?.truncated && <p className="dr-hint">{t('folders.truncated')}</p>}
        <ProblemNotice problem={opening.problem} />
      </div>
      <footer>
        <Button variant="outline" icon={<Icon name="plus" />} disabled={!settled || busy} onClick={() => setCreating(true)}>
          {t('folders.new')}
        </Button>
        <Checkbox checked={showHidden} onToggle={(checked) => (setShowHidden(checked), setActive(filter.trim() ? 0 : -1))}>
          {t('folders.hidden')}
        </Checkbox>
        <span className="dr-spacer" />
        <Button variant="outline" disabled={flow.busy} onClick={flow.onCancel}>
          {t('cancel')}
        </Button>
        <Button variant="primary" icon={busy ? <Icon name="spinner" /> : undefined} disabled={!target || busy} onClick={() => target && open(target)}>
          {t('folders.open')}
        </Button>
      </footer>
      {creating && listing && <NewFolder parent={listing.path} create={(name) => source.create(listing.path, name).then(enterCreated)} onClose={() => setCreating(false)} />}
    </>
  )
}

function pathIn(text: string, listing: Listing | undefined): string | undefined {
  if (listing && /^~($|[\\/])/.test(text)) return listing.home + text.slice(1)
  if (ABSOLUTE.test(text)) return text
  return listing && (text.includes('/') || text === '..') ? `${listing.path.replace(/\/$/, '')}/${text}` : undefined
}

/** Names that start with the filter come first. A filter that starts with a dot asks for hidden ones. */
function matching(entries: Folder[], filter: string, showHidden: boolean): Folder[] {
  const wanted = filter.toLowerCase()
  const visible = showHidden || wanted.startsWith('.') ? entries : entries.filter(({ hidden }) => !hidden)
  const position = ({ name }: Folder): number => name.toLowerCase().indexOf(wanted)
  return [...visible.filter((folder) => position(folder) === 0), ...visible.filter((folder) => position(folder) > 0)]
}

function Crumbs({ listing, onGo }: { listing: Listing | undefined; onGo: (path: string) => void }) {
  const element = useRef<HTMLElement>(null)
  useEffect(() => void element.current?.scrollTo({ left: element.current.scrollWidth }), [listing])
  return (
    <>
      <Button className="dr-icon-button" aria-label={t('folders.home')} title={t('folders.home')} disabled={!listing} onClick={() => listing && onGo(listing.home)}>
        <Icon name="home" />
      </Button>
      <nav ref={element} className="dr-crumbs" aria-label={t('folders.path')}>
        {listing?.crumbs.map(({ name, path }, at) => (
          <span key={path}>
            {at > 0 && <Icon name="chevron" />}
            <button type="button" aria-current={path === listing.path ? 'location' : undefined} onClick={() => onGo(path)}>
              <bdi>{name}</bdi>
            </button>
          </span>
        ))}
      </nav>
    </>
  )
}

function Unlisted({ problem, onBack, onRetry }: { problem: Problem; onBack: (() => void) | undefined; onRetry: () => void }) {
  const aboutFolder = problem.code.startsWith('FS_')
  return (
    <Placeholder icon={problem.code === 'FS_PERMISSION_DENIED' ? 'lock' : 'alert'} title={headline(problem)}>
      <Particulars problem={problem} />
      <span className="dr-actions">
        {onBack && aboutFolder && (
          <Button size="sm" variant="outline" onClick={onBack}>
            {t('folders.back')}
          </Button>
        )}
        {!(onBack && aboutFolder) && (
          <Button size="sm" variant="primary" onClick={onRetry}>
            {t('retry')}
          </Button>
        )}
      </span>
    </Placeholder>
  )
}
