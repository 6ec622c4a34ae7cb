import { t } from '@/lib/platform/i18n';
import { changeSettings, changeTool, isToolName, type Settings } from '@/lib/storage/settings';
import { Button } from '../common/button';
import { AddField } from '../common/fields';
import { Section } from '../common/page';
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

export const ToolsSection = ({ settings: { thresholds, tools } }: { settings: Settings }) => (
  <Section title={t('options_tools')} intro={t('options_tools_intro')}>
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
