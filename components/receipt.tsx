import { askAbout } from '@/lib/ask';
import type { SessionProps } from '@/lib/backends/types';
import { say, t } from '@/lib/i18n';
import type { Consent, Receipt, StepRecord } from '@/lib/stop/plan';
import { Button, Buttons } from './button';
import { seconds, troubleText } from './wording';

function stepResult({ trouble, tookMs }: StepRecord) {
  if (trouble) return t(trouble.cause === 'no-answer' ? 'step_no_answer' : 'step_failed');
  return tookMs === undefined ? '…' : seconds(tookMs);
}

export const Steps = ({ steps }: { steps: StepRecord[] }) => (
  <ol>
    {steps.map((step) => (
      <li key={step.id} class="row faint">
        <span class="fill">{say(step.label)}</span>
        {stepResult(step)}
      </li>
    ))}
  </ol>
);

/** What went wrong, what may remain, and what to do next. */
export function remarksOf({ outcome, trouble, steps, remarks, automatic }: Receipt) {
  const failure = outcome === 'still-running' && steps.findLast((step) => step.trouble)?.trouble;
  return [
    automatic && t('remark_automatic'),
    outcome === 'superseded' && t('remark_superseded'),
    trouble && `${troubleText(trouble)} ${t('remark_unconfirmed')}`,
    failure && failure.cause !== 'no-answer' && `${troubleText(failure)} ${failure.detail ?? ''}`,
    ...(outcome === 'needs-consent' ? [] : remarks.map(say)),
  ].filter((remark) => typeof remark === 'string');
}

export function ConsentRequest({ server, session, consent }: SessionProps & { consent: Consent }) {
  const ask = askAbout(server, session);
  return (
    <div class="stack">
      {consent.explanation.map((paragraph) => (
        <p key={paragraph.key}>{say(paragraph)}</p>
      ))}
      {consent.source && <Source source={consent.source} />}
      <Buttons>
        <Button look="primary" onPress={ask.consent}>
          {say(consent.accept)}
        </Button>
        <Button onPress={ask.dismiss}>{t('action_not_now')}</Button>
      </Buttons>
    </div>
  );
}

/** Text that may scroll, which the keyboard must be able to reach. */
export const Scrollable = ({ children }: { children: string }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: scrolling needs the focus
  <pre tabIndex={0}>{children}</pre>
);

export const Source = ({ source }: { source: string }) => (
  <details>
    <summary>{t('action_show_source')}</summary>
    <Scrollable>{source}</Scrollable>
  </details>
);
