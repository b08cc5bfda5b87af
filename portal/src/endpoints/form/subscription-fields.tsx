import { Checkbox, TagsInput } from '@mantine/core'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useCatalogue } from '../../catalogue/use-catalogue.ts'
import { OPERATOR_TENANT } from '../../paths.ts'
import { RadioGroup } from '../../ui/radio-group.tsx'
import type { Fields } from '../../ui/use-fields.ts'
import type { FormValues } from './values.ts'

export function SubscriptionFields({
  fields: { values, updateValues, getError },
}: {
  fields: Fields<FormValues>
}): ReactNode {
  const { t } = useTranslation()
  const { data: catalogue = [] } = useCatalogue()
  const suggestedTypes =
    values.tenant === OPERATOR_TENANT
      ? (['failing', 'disabled'] as const).map((kind) => ({
          name: `endpoint.${kind}`,
          description: t(`notifications.${kind}`),
        }))
      : catalogue
  const selectedTypes = values.event_types
  const isSuggested = (type: string): boolean => suggestedTypes.some(({ name }) => name === type)
  return (
    <>
      <RadioGroup
        label={t('form.events')}
        value={values.subscription}
        onChange={(subscription) => updateValues({ subscription })}
        options={[
          { value: 'all', label: t('endpoints.allEvents'), description: t('form.allHint') },
          { value: 'selected', label: t('form.selectedEvents') },
        ]}
      />
      {values.subscription === 'selected' && (
        <>
          {suggestedTypes.length > 0 && (
            <div className="checkbox-list">
              {suggestedTypes.map(({ name, description }) => (
                <Checkbox
                  key={name}
                  label={name}
                  description={description}
                  checked={selectedTypes.includes(name)}
                  onChange={({ target }) =>
                    updateValues({
                      event_types: target.checked
                        ? [...selectedTypes, name]
                        : selectedTypes.filter((type) => type !== name),
                    })
                  }
                />
              ))}
            </div>
          )}
          <TagsInput
            label={t(suggestedTypes.length > 0 ? 'form.otherTypes' : 'catalogue.title')}
            description={t('form.typesHint')}
            splitChars={[',', ' ']}
            error={getError('event_types')}
            value={selectedTypes.filter((type) => !isSuggested(type))}
            onChange={(customTypes) =>
              updateValues({
                event_types: [...new Set([...selectedTypes.filter(isSuggested), ...customTypes])],
              })
            }
          />
        </>
      )}
    </>
  )
}
