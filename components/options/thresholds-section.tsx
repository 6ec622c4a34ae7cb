import { t } from '@/lib/platform/i18n';
import type { Settings, Thresholds } from '@/lib/storage/settings';
import { changeSettings } from '@/lib/storage/sites';
import { Button } from '../common/button';
import { AddField, Section, ThresholdFields } from './fields';

const changeOverall = (change: Thresholds) =>
  changeSettings((settings) => ({
    ...settings,
    thresholds: { ...settings.thresholds, ...change },
  }));

const changeTool = (tool: string, change: Thresholds) =>
  changeSettings((settings) => ({
    ...settings,
    tools: { ...settings.tools, [tool]: { ...settings.tools[tool], ...change } },
  }));

const removeTool = (tool: string) =>
  changeSettings(({ tools: { [tool]: _removed, ...tools }, ...settings }) => ({
    ...settings,
    tools,
  }));

async function addTool(tool: string) {
  if (!/^\S{1,60}$/.test(tool)) return t('options_not_a_tool');
  await changeTool(tool, {});
}

export const ThresholdsSection = ({ settings: { thresholds, tools } }: { settings: Settings }) => (
  <Section title={t('options_thresholds')} intro={t('options_thresholds_intro')}>
    <ThresholdFields value={thresholds} onChange={changeOverall} />
    <h3>{t('options_tools')}</h3>
    {Object.entries(tools).map(([tool, own]) => (
      <fieldset key={tool} class="fields" aria-label={tool}>
        <code class="fill one-line">{tool}</code>
        <ThresholdFields
          value={own}
          inherited={thresholds}
          onChange={(change) => changeTool(tool, change)}
        />
        <Button about={tool} onPress={() => removeTool(tool)}>
          {t('action_remove')}
        </Button>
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
