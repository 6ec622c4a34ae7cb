import { t } from '@/lib/platform/i18n';
import { changeSettings, changeTool, isToolName, type Settings } from '@/lib/storage/settings';
import { Button } from '../common/button';
import { Section } from '../common/page';
import { AddField } from './fields';
import { TimeFields } from './time-fields';

const removeTool = (tool: string) =>
  changeSettings(({ tools: { [tool]: _removed, ...tools }, ...settings }) => ({
    ...settings,
    tools,
  }));

async function addTool(tool: string) {
  if (!isToolName(tool)) return t('options_not_a_tool');
  await changeTool(tool, {});
}

export const ThresholdsSection = ({ settings: { thresholds, tools } }: { settings: Settings }) => (
  <Section title={t('options_thresholds')} intro={t('options_thresholds_intro')}>
    <TimeFields owner={{}} saved={thresholds} />
    <h3>{t('options_tools')}</h3>
    <p class="faint">{t('options_tools_intro')}</p>
    {Object.entries(tools).map(([tool, own]) => (
      <fieldset key={tool} aria-label={tool}>
        <TimeFields
          owner={{ tool }}
          saved={own}
          inherited={thresholds}
          before={
            <code class="tool one-line" title={tool}>
              {tool}
            </code>
          }
          after={
            <Button about={tool} onPress={() => removeTool(tool)}>
              {t('action_remove')}
            </Button>
          }
        />
      </fieldset>
    ))}
    <AddField
      name="tool"
      label={t('options_tool_name')}
      example="bash"
      action={t('options_add_tool')}
      onAdd={addTool}
    />
  </Section>
);
