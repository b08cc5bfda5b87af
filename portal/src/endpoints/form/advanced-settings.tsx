import { Checkbox, TagsInput, TextInput } from '@mantine/core'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Endpoint } from '../../api.ts'
import { config } from '../../config.ts'
import { Collapsible } from '../../ui/card.tsx'
import { FieldError } from '../../ui/field-error.tsx'
import { RowEditor } from '../../ui/row-editor.tsx'
import type { Fields } from '../../ui/use-fields.ts'
import { CredentialFields, SECRET_INPUT_PROPS } from './credential-fields.tsx'
import { formatSchedule } from './field-syntax.ts'
import type { FormValues } from './values.ts'

const SCHEMES = ['timestamped', 'standard', 'ed25519', 'svix'] as const

export function AdvancedSettings({
  fields,
  savedEndpoint,
}: {
  fields: Fields<FormValues>
  savedEndpoint: Endpoint | undefined
}): ReactNode {
  const { t } = useTranslation()
  const { values, updateValues, getTextProps, getCheckboxProps, getError } = fields
  const isPush = values.kind === 'push'
  return (
    <div className="card">
      <Collapsible title={t('form.advanced')} description={t('form.advancedHint')}>
        <Collapsible title={t('form.filter')} description={t('form.filterHint')}>
          <div className="card-body">
            <p className="muted">{t('form.filterHelp')}</p>
            <RowEditor
              rows={values.filter}
              emptyRow={{ path: '', values: [] }}
              addLabel={t('form.addCondition')}
              error={getError('filter')}
              onChange={(filter) => updateValues({ filter })}
            >
              {(row, updateRow) => (
                <>
                  <TextInput
                    label={t('form.path')}
                    placeholder="data.stage"
                    value={row.path}
                    onChange={({ target }) => updateRow({ path: target.value })}
                  />
                  <TagsInput
                    label={t('form.equals')}
                    splitChars={[]}
                    allowDuplicates
                    value={row.values}
                    onChange={(values) => updateRow({ values })}
                  />
                </>
              )}
            </RowEditor>
          </div>
        </Collapsible>
        <Collapsible title={t('form.delivery')} description={t('form.deliveryHint')}>
          <div className="card-body">
            {!savedEndpoint && (
              <Checkbox
                label={t('form.pull')}
                description={t('form.pullHint')}
                checked={!isPush}
                onChange={() => updateValues({ kind: isPush ? 'pull' : 'push' })}
              />
            )}
            <Checkbox
              label={t('form.ordered')}
              description={t('form.orderedHint')}
              {...getCheckboxProps('ordered')}
            />
            {isPush && (
              <div className="columns three-columns">
                <TextInput
                  inputMode="numeric"
                  label={t('form.rateLimit')}
                  placeholder={t('form.unlimited')}
                  {...getTextProps('rate_limit')}
                />
                <TextInput
                  inputMode="numeric"
                  label={t('form.concurrency')}
                  placeholder={t('form.automatic')}
                  {...getTextProps('max_concurrency')}
                />
                <TextInput
                  inputMode="numeric"
                  label={t('form.timeout')}
                  placeholder={String(config.timeout_seconds)}
                  {...getTextProps('timeout_seconds')}
                />
              </div>
            )}
            <TextInput
              label={t('form.schedule')}
              description={t('form.scheduleHint')}
              placeholder={formatSchedule(config.retry_schedule)}
              {...getTextProps('retry_schedule')}
            />
          </div>
        </Collapsible>
        <Collapsible title={t('form.signing')} description={t('form.signingHint')}>
          <div className="card-body">
            <b>{t('form.schemes')}</b>
            {SCHEMES.map((scheme) => (
              <Checkbox
                key={scheme}
                label={t(`schemes.${scheme}`, { header: config.signature_header })}
                description={t(`schemes.${scheme}Hint`)}
                checked={values.schemes.includes(scheme)}
                onChange={() =>
                  updateValues({
                    schemes: SCHEMES.filter(
                      (candidate) => values.schemes.includes(candidate) !== (candidate === scheme),
                    ),
                  })
                }
              />
            ))}
            <FieldError text={getError('schemes')} />
            {savedEndpoint ? (
              <p className="muted small">{t('form.schemesRotationHint')}</p>
            ) : (
              <TextInput
                label={t('form.secret')}
                description={t('form.secretHint')}
                {...SECRET_INPUT_PROPS}
                {...getTextProps('secret')}
              />
            )}
            <Checkbox
              label={t('form.dataOnly')}
              description={t('form.dataOnlyHint')}
              {...getCheckboxProps('isDataOnly')}
            />
          </div>
        </Collapsible>
        {isPush && <CredentialFields fields={fields} savedEndpoint={savedEndpoint} />}
      </Collapsible>
    </div>
  )
}
