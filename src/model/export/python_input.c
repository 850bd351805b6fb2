/* The part of a Python export that finds the columns and reads their cells, as data/ does. */
#include "model/export/export.h"

#include "base/common.h"
#include "base/number.h"
#include "data/cell.h"

static const char table_readers[] =
    "\n\ndef _text(cell):\n"
    "    gap = not isinstance(cell, str) and str(cell) in (\"None\", \"nan\", \"NaT\", \"<NA>\")\n"
    "    return \"\" if gap else str(cell).strip(\" \\xa0\")\n\n\n"
    "def _key(name):\n"
    "    return unicodedata.normalize(\"NFC\", re.sub(\"^# *\", \"\", name).casefold())\n\n\n"
    "def _by_place(width, i):\n"
    "    place = SOURCES[i][1]\n"
    "    if width not in (len(COLUMNS), WIDTH, WIDTH - (TARGET < WIDTH)):\n"
    "        raise ValueError(f\"X must have rows of {len(COLUMNS)} values, and has {width}\")\n"
    "    return i if width == len(COLUMNS) else place - (width < WIDTH and place > TARGET)\n\n\n"
    "def _by_name(keys, i):\n"
    "    name, place = SOURCES[i]\n"
    "    names = [_text(key) for key in keys]\n"
    "    names = [re.sub(r\"^(Unnamed: \\d+)?$\", f\"column {k + 1}\", x) for k, x in "
    "enumerate(names)]\n"
    "    place -= len(names) < WIDTH and place > TARGET\n"
    "    if WIDTH - 1 <= len(names) <= WIDTH and names[place : place + 1] == [name]:\n"
    "        return place\n"
    "    twins = [other for other, _ in SOURCES[:i]].count(name)\n"
    "    found = [k for k, x in enumerate(names) if x == name][twins:]\n"
    "    found += [k for k, x in enumerate(names) if twins and x == f\"{name}.{twins}\"]\n"
    "    similar = [k for k, x in enumerate(names) if _key(x) == _key(name)]\n"
    "    if found or len(similar) == 1 == [_key(x) for x, _ in SOURCES].count(_key(name)):\n"
    "        return (found or similar)[0]\n"
    "    if not any(isinstance(key, str) for key in keys):\n"
    "        return _by_place(len(keys), i)\n"
    "    raise KeyError(f\"X lacks the column {name!r}\")\n\n\n"
    "def _table(X):\n"
    "    if hasattr(X, \"items\"):\n"
    "        keys, columns = zip(*X.items())\n"
    "        find = (lambda i: _by_name(keys, i)) if BY_NAME else (lambda i: _by_place(len(keys), "
    "i))\n"
    "        return len(columns[0]), lambda i: _cells(columns[find(i)])\n"
    "    X = _cells(X)\n"
    "    if X.ndim != 2:\n"
    "        raise ValueError(f\"X must have rows of {len(COLUMNS)} values; its shape is "
    "{X.shape}\")\n"
    "    return len(X), lambda i: X[:, _by_place(X.shape[1], i)]\n\n\n"
    "def _cells(values):\n"
    "    return np.asarray(values, dtype=None if hasattr(values, \"dtype\") else object)\n\n\n";

static const char number_readers[] =
    "def _is_gap(text):\n"
    "    words = r\"|N/?A|NaN|NULL|none|missing|<NA>|[?.\\u2013\\u2014]|--?\"\n"
    "    return re.fullmatch(words + r\"|#\\S+[!?]|#N\\S+|#{3,}|Err:\\d+\", text, re.I)\n\n\n"
    "def _value(cell):\n"
    "    text = _text(cell).lower()\n"
    "    return np.nan if _is_gap(text) else float({\"true\": 1, \"false\": 0}.get(text, "
    "text))\n\n\n"
    "def _number(cells, fill, offset):\n"
    "    values = np.array(cells if cells.dtype.kind in \"biuf\" else [*map(_value, cells)], "
    "float)\n"
    "    return (np.where(np.isnan(values), fill, values) - offset).astype(F)\n\n\n";

/* %s is the cell's text, as the model compares it. */
#define CATEGORY_READER                                                                            \
    "def _category(cells, *spellings):\n"                                                          \
    "    return np.array([%s in spellings for cell in cells], F)\n\n\n"

static const char time_readers[] =
    "def _clock(text):\n"
    "    time = r\"(\\d+(?=:)|\\d\\d):?(\\d\\d)?:?(\\d\\d(?:[.,]\\d*)?)?\\s?([AP]M)?\"\n"
    "    found = re.fullmatch(time + r\" ?(?:Z|UTC|GMT)?(?:([+-])(\\d\\d):?(\\d\\d)?)?\", "
    "text.upper())\n"
    "    if not found:\n"
    "        return np.nan\n"
    "    hours, minutes, seconds, half, sign, *zone = found.groups(\"0\")\n"
    "    hours = int(hours) if half == \"0\" else int(hours) % 12 + 12 * (half == \"PM\")\n"
    "    ahead = (60 * int(zone[0]) + int(zone[1])) * (-1 if sign == \"-\" else 1)\n"
    "    return (60 * hours + int(minutes) - ahead) * 60 + float(seconds.replace(\",\", "
    "\".\"))\n\n\n"
    "def _date(text, order):\n"
    "    if days := re.fullmatch(r\"(-?\\d+) days?|\", text):\n"
    "        return int(days[1] or 0) * 86400\n"
    "    for form, its_order in DATE_FORMS:\n"
    "        for spelling in {form, form.replace(\"%b\", \"%B\").replace(\"%a\", \"%A\")}:\n"
    "            with contextlib.suppress(ValueError):\n"
    "                if its_order in (None, order):\n"
    "                    return calendar.timegm(time.strptime(text, spelling))\n"
    "    return np.nan\n\n\n"
    "def _seconds(cell, order):\n"
    "    if _is_gap(text := _text(cell)):\n"
    "        return np.nan\n"
    "    if isinstance(cell, np.timedelta64):\n"
    "        return cell / np.timedelta64(1, \"s\")\n"
    "    date, *clock = re.split(r\"(?<=\\d)T(?=\\d)|,? \\+?(?=\\d+:)|^(?=\\d+:)\", text, "
    "maxsplit=1)\n"
    "    seconds = _date(date, order) + sum(map(_clock, clock))\n"
    "    if np.isnan(seconds):\n"
    "        raise ValueError(f\"{text!r} is not a date or a time of this column's form\")\n"
    "    return seconds\n\n\n"
    "def _time(cells, origin, unit, orders):\n"
    "    \"\"\"`origin` and `unit` are in seconds, the first since 1970.\"\"\"\n"
    "    readings = []\n"
    "    if cells.dtype.kind in \"Mm\":\n"
    "        ticks = cells.astype(cells.dtype.kind + \"8[us]\").astype(np.int64)\n"
    "        readings, orders = [np.where(np.isnat(cells), np.nan, ticks / 1e6)], []\n"
    "    for order in orders:\n"
    "        try:\n"
    "            readings.append(np.array([_seconds(cell, order) for cell in cells], float))\n"
    "        except ValueError:\n"
    "            if order == orders[-1] and not readings:\n"
    "                raise\n"
    "    if not np.array_equal(readings[0], readings[-1], equal_nan=True):\n"
    "        raise ValueError(\"the day or the month may come first; give dates as 2024-02-01\")\n"
    "    return np.rint((readings[0] - origin) * 1e6) / 1e6 / unit\n\n\n";

static void print_columns(const Printer *printer) {
    const lineal_table *columns = printer->model->columns;
    FILE *stream = printer->stream;
    fprintf(stream, "BY_NAME = %s\nCOLUMNS = [\n", columns->named ? "True" : "False");
    for (size_t input = 0; input < columns->inputs; input++) {
        fputs("    ", stream);
        print_quoted(stream, columns->info[input].category ? columns->info[input].source
                                                           : printer->names[input]);
        fputs(",\n", stream);
    }
    fputs("]\n# The name and the place that each had in training, the number of columns there, and "
          "the target's place.\nSOURCES = [\n",
          stream);
    for (size_t input = 0; input < columns->inputs; input++) {
        fputs("    (", stream);
        print_quoted(stream, columns->info[input].source);
        fprintf(stream, ", %zu),\n", columns->info[input].position);
    }
    fprintf(stream, "]\nWIDTH, TARGET = %zu, %zu\n", columns->width,
            MIN(columns->info[columns->features].position, columns->width));
    fputs(columns->classes ? "LABELS = [" : "", stream);
    for (size_t label = 0; label < columns->classes; label++) {
        fputs(label ? ", " : "", stream);
        print_quoted(stream, columns->labels[label]);
    }
    fputs(columns->classes ? "]\n" : "", stream);
}

static void print_date_forms(FILE *stream) {
    const DateForm *form;
    fputs("DATE_FORMS = [\n", stream);
    for (size_t i = 0; (form = date_form_at(i)); i++)
        fprintf(stream, "    (\"%s\", %s),\n", form->format,
                form->order == AUTO              ? "None"
                : form->order == DATES_DAY_FIRST ? "\"day\""
                                                 : "\"month\"");
    fputs("]\n", stream);
}

void python_print_readers(const Printer *printer) {
    FILE *stream = printer->stream;
    const bool times = model_has_times(printer->model);
    fputs(times ? "import calendar\nimport contextlib\nimport re\nimport time\n" : "import re\n",
          stream);
    fputs("import unicodedata\n\nimport numpy as np\n\nF = np.float32\n", stream);
    print_columns(printer);
    if (times)
        print_date_forms(stream);
    fputs(table_readers, stream);
    fputs(number_readers, stream);
    fprintf(stream, CATEGORY_READER,
            printer->model->columns->verbatim ? "_text(cell)"
                                              : "unicodedata.normalize(\"NFC\", _text(cell))");
    fputs(times ? time_readers : "", stream);
}

static void print_category(FILE *stream, const lineal_table *columns, size_t feature) {
    const size_t input = table_input_of(columns, feature);
    const char *category = columns->info[feature].category;
    const Spelling other = category_respelled(category);
    fprintf(stream, "_category(column(%zu), ", input);
    print_quoted(stream, category);
    if (*other.text && !table_has_category(columns, input, other.text))
        fprintf(stream, ", \"%s\"", other.text);
}

static void print_number(FILE *stream, const ColumnInfo *info, size_t input) {
    const TimeScale *time = &info->time;
    if (time->kind)
        fprintf(stream, "_number(_time(column(%zu), %.0f, %.0f, [%s])", input, time->origin,
                time->unit,
                time->order == AUTO              ? "\"day\", \"month\""
                : time->order == DATES_DAY_FIRST ? "\"day\""
                                                 : "\"month\"");
    else
        fprintf(stream, "_number(column(%zu)", input);
    fprintf(stream, ", %s, %s", number_format_real(info->fill).text,
            number_format_real(info->offset).text);
}

void python_print_inputs(const Printer *printer) {
    const lineal_table *columns = printer->model->columns;
    for (size_t feature = 0; feature < columns->features; feature++) {
        if (!printer->model->used[feature])
            continue;
        fprintf(printer->stream, "    f%zu = ", feature + 1);
        if (columns->info[feature].category)
            print_category(printer->stream, columns, feature);
        else
            print_number(printer->stream, &columns->info[feature], feature);
        fputs(")\n", printer->stream);
    }
}
