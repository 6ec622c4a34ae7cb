import { useState } from 'preact/hooks';
import type { SessionProps } from '@/lib/model/views';
import { t } from '@/lib/platform/i18n';
import { detailsOf } from '../../details';
import { flowViews } from './flow-views';
import { LastWait } from './wait';

type ViewName = keyof typeof flowViews;

/** The latest wait, and the five views that an assistant gets from `get_flow_status`. */
export function FlowCard(props: SessionProps) {
  const [chosen, choose] = useState<ViewName>('summary');
  const { contents } = detailsOf(props.session);
  if (!contents) return null;
  const { tasks } = contents;
  const View = flowViews[chosen];
  return (
    <>
      <LastWait {...props} />
      <section class="stack" data-view={chosen}>
        <div class="flow-views">
          {(Object.keys(flowViews) as ViewName[]).map((name) => (
            <button
              key={name}
              type="button"
              aria-pressed={name === chosen}
              onClick={() => choose(name)}
            >
              {t(`pentagi_view_${name}`)}
            </button>
          ))}
        </div>
        {tasks.length > 0 ? <View {...contents} /> : <p class="faint">{t('pentagi_no_tasks')}</p>}
      </section>
    </>
  );
}
