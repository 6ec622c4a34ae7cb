import { type BackendMeta, metas } from '@/lib/backends/meta';
import { type BudgetName, budgetNames, figureOf } from '@/lib/model/budget';
import { t, translate } from '@/lib/platform/i18n';
import type { Settings } from '@/lib/storage/settings';
import { Section } from '../common/page';
import { checkBudget } from './budgets';
import { FigureFields } from './figure-fields';

/** Not in the user's locale, so that what is shown can be typed again. */
const formatOf = (name: BudgetName) =>
  new Intl.NumberFormat('en', {
    minimumFractionDigits: name === 'costUsd' ? 2 : 0,
    maximumFractionDigits: 6,
    useGrouping: name === 'tokens',
  }).format;

/** Names the apps on which a figure can't be enforced. */
function unreported(name: BudgetName, apps: BackendMeta[]) {
  const figure = figureOf[name];
  const lacking = apps.filter(({ reports }) => figure && !reports?.includes(figure));
  const names = [...new Set(lacking.map((app) => translate(app.name)))];
  return names.length > 0 ? t('budget_unreported', names.join(', ')) : undefined;
}

interface Props {
  settings: Settings;
  /** Absent for the overall budget. */
  site?: string;
  /** The site's, if it has been opened. */
  backend?: string;
}

export function BudgetFields({ settings, site, backend }: Props) {
  const own = site === undefined ? settings : settings.sites[site];
  const apps = [...metas.values()].filter(({ id }) => backend === undefined || id === backend);
  const fields = budgetNames.map((name) => {
    const format = formatOf(name);
    const inherited = site === undefined ? undefined : settings.budget?.[name];
    return {
      name,
      format,
      label: t(`budget_${name}`),
      placeholder: inherited === undefined ? t('budget_none') : format(inherited),
      note: unreported(name, apps),
      isRisky: () => true,
    };
  });
  return (
    <FigureFields
      fields={fields}
      owner={{ site, isBudget: true }}
      saved={own?.budget ?? {}}
      check={checkBudget}
    />
  );
}

export const BudgetSection = ({ settings }: Props) => (
  <Section title={t('budget_title')} intro={t('budget_intro')}>
    <BudgetFields settings={settings} />
  </Section>
);
