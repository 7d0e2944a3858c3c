import { useLayoutEffect, useRef, useState } from 'react'
import type { Folder } from './host.js'
import { Icon } from './Icon.js'
import { t } from './text.js'

const ROW_HEIGHT = 32
/** More than the dialog can show, and some on either side. */
const DRAWN = 40
const AHEAD = 10

/** Draws only the rows in sight. The keyboard reaches it through the filter, whose popup it is. */
export function FolderList({ id, folders, active, onEnter }: { id: string; folders: Folder[]; active: number; onEnter: (folder: Folder) => void }) {
  const element = useRef<HTMLDivElement>(null)
  const [topRow, setTopRow] = useState(0)
  useLayoutEffect(() => {
    const list = element.current
    if (!list) return
    const top = Math.max(active, 0) * ROW_HEIGHT
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight))
    setTopRow(Math.floor(list.scrollTop / ROW_HEIGHT))
  }, [active, folders])

  const first = Math.max(topRow - AHEAD, 0)
  return (
    <div ref={element} id={id} className="dr-folders" role="listbox" tabIndex={-1} aria-label={t('folders.list')} onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / ROW_HEIGHT))}>
      <div role="presentation" style={{ height: folders.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }}>
        {folders.slice(first, first + DRAWN).map((folder, offset) => (
          <div
            key={first + offset}
            id={`${id}-${first + offset}`}
            role="option"
            aria-selected={first + offset === active}
            aria-posinset={first + offset + 1}
            aria-setsize={folders.length}
            style={{ height: ROW_HEIGHT }}
            // The second half of a double click would land on a row of the next folder.
            onClick={(event) => event.detail > 1 || onEnter(folder)}
          >
            <Icon name="folder" />
            <bdi className="dr-clip dr-spacer">{folder.name}</bdi>
            <Icon name="chevron" />
          </div>
        ))}
      </div>
    </div>
  )
}
