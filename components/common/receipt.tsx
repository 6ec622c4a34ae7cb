import type { Receipt, StepRecord } from '@/lib/model/action';
import type { SessionProps } from '@/lib/model/views';
import { commandsFor } from '@/lib/platform/commands';
import { t, translate } from '@/lib/platform/i18n';
import { Button, Buttons } from './button';
import { failureText, seconds } from './wording';

function stepResult({ failure, tookMs }: StepRecord) {
  if (failure) return t(failure.cause === 'no-answer' ? 'step_no_answer' : 'step_failed');
  return tookMs === undefined ? '…' : seconds(tookMs);
}

export const Steps = ({ steps }: { steps: StepRecord[] }) => (
  <ol>
    {steps.map((step) => (
      <li key={step.id} class="row faint">
        <span class="fill">{translate(step.label)}</span>
        {stepResult(step)}
      </li>
    ))}
  </ol>
);

/** What went wrong, what may remain, and what to do next. */
export function remarksOf({ outcome, failure, steps, remarks, automatic }: Receipt) {
  const stepFailure =
    outcome === 'still-running' && steps.findLast((step) => step.failure)?.failure;
  return [
    automatic && t('remark_automatic'),
    outcome === 'superseded' && t('remark_superseded'),
    failure && `${failureText(failure)} ${t('remark_unconfirmed')}`,
    stepFailure &&
      stepFailure.cause !== 'no-answer' &&
      `${failureText(stepFailure)} ${stepFailure.detail ?? ''}`,
    ...(outcome === 'needs-consent' ? [] : remarks.map(translate)),
  ].filter((remark) => typeof remark === 'string');
}

export function ConsentRequest({
  server,
  session,
  consent,
}: SessionProps & { consent: NonNullable<Receipt['consent']> }) {
  const ask = commandsFor(server, session);
  return (
    <div class="stack">
      {consent.explanation.map((paragraph) => (
        <p key={paragraph.key}>{translate(paragraph)}</p>
      ))}
      {consent.source && <Source source={consent.source} />}
      <Buttons>
        <Button look="primary" onPress={() => ask.consent(consent.stepId)}>
          {translate(consent.accept)}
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
