# The rules of tools/check-layers, for the files of one program. It reads C as clang-format lays it
# out: a definition starts in the first column, and so does the brace that ends it.
#
# Variables: `layers`, the program's folders from the top; `most_modules`, for one folder.

BEGIN {
    for (i = split(layers, listed, " "); i > 0; i--)
        depth[listed[i]] = i
}

function fail(place, cause) {
    print place ": " cause
    failed = 1
}

function folder_of(path) {
    sub(/\/[^\/]*$/, "", path)
    return path
}

# A grammar and its scanner need each other's generated headers, so they are one module.
function module_of(path) {
    sub(/\/scanner\.l/, "/grammar.y", path)
    sub(/\.[^\/]*$/, "", path)
    return path
}

function depend(from, to, reason) {
    if (from == to || (from, to) in reasons)
        return
    reasons[from, to] = reason
    needs[from] = needs[from] " " to
}

function define_type(name) {
    if (name in type_places)
        fail(here, "the type " name " is defined at " type_places[name] " too")
    type_places[name] = here
}

function last_word(text) {
    sub(/[^A-Za-z0-9_]+$/, "", text)
    sub(/.*[^A-Za-z0-9_]/, "", text)
    return text
}

# The line without its strings and comments.
function code_of(line,    code) {
    if (in_comment && !sub(/^([^*]|\*+[^*\/])*\*+\//, "", line))
        return ""
    gsub(/"([^"\\]|\\.)*"|'([^'\\]|\\.)'|\/\*([^*]|\*+[^*\/])*\*+\//, " ", line)
    in_comment = sub(/\/\*.*/, "", line)
    return line
}

FNR == 1 {
    folder = folder_of(FILENAME)
    module = module_of(FILENAME)
    in_comment = in_typedef = 0
    if (!(folder in depth) && !(folder in module_counts))
        fail(FILENAME, "its folder has no place in tools/check-layers")
    module_counts[folder] += FILENAME !~ /\.def$/ && !(module in counted)
    if (FILENAME !~ /\.def$/)
        counted[module]
}

{
    here = FILENAME ":" FNR
}

/^ *# *include "/ {
    split($0, quoted, "\"")
    target = folder_of(quoted[2])
    if (!(target in depth))
        fail(here, quoted[2] " is in none of this program's folders; write the path from the top")
    else if (depth[target] < depth[folder] && folder in depth)
        fail(here, folder " may not include from " target ", which is above it")
    depend(module, module_of(quoted[2]), here " includes " quoted[2])
    next
}

{
    code = code_of($0)
    sub(/__attribute__\(\(.*\)\)/, "", code)
}

match(code, /(struct|union|enum) +[A-Za-z0-9_]+ *\{/) {
    define_type("tag " last_word(substr(code, RSTART, RLENGTH)))
}

code ~ /^typedef/ {
    in_typedef = 1
    if (code ~ /^typedef[^{]*\(/) {
        name = code
        if (!sub(/^[^(]*\(\*/, "", name))
            sub(/\(.*/, ")", name)
        sub(/\).*/, "", name)
        define_type(last_word(name))
        in_typedef = 0
    }
}

in_typedef && code ~ /^(typedef|\}).*; *$/ {
    sub(/\[.*/, "", code)
    define_type(last_word(code))
    in_typedef = 0
}

# A function's heading. It is a definition if the next line in the first column opens a body.
code ~ /^[A-Za-z_][^=]*\(/ && code !~ /^typedef/ {
    heading = code
    gsub(/G_GNUC_[A-Z_]*\([^)]*\)/, "", heading)
    is_static = heading ~ /(^| )static /
    sub(/\(.*/, "", heading)
    heading = last_word(heading)
    next
}

code ~ /^\{/ && heading != "" {
    if (is_static)
        own[module, heading]
    else if (heading in homes)
        homes[heading] = "several"
    else
        homes[heading] = module
}

code ~ /^[^ ]/ {
    heading = ""
}

code ~ /^ / && (FILENAME !~ /\.h$/ || code !~ /\(\*/) {
    while (match(code, /(\.|->)?[A-Za-z_][A-Za-z0-9_]*\(/)) {
        called = substr(code, RSTART, RLENGTH - 1)
        if (!((module, called) in calls))
            calls[module, called] = here
        code = substr(code, RSTART + RLENGTH)
    }
}

# Depth-first search. `path` holds the modules that are being visited.
function visit(from, level,    targets, count, i, to, j, circle) {
    levels[from] = level
    path[level] = from
    count = split(needs[from], targets, " ")
    for (i = 1; i <= count; i++) {
        to = path[level + 1] = targets[i]
        if (!(to in levels)) {
            visit(to, level + 1)
        } else if (levels[to] > 0) {
            circle = ""
            for (j = levels[to]; j <= level; j++)
                circle = circle "\n    " reasons[path[j], path[j + 1]]
            fail(to, "modules depend on each other in a circle:" circle)
        }
    }
    levels[from] = 0
}

END {
    for (call in calls) {
        split(call, pair, SUBSEP)
        if (!(call in own) && pair[2] in homes && homes[pair[2]] != "several")
            depend(pair[1], homes[pair[2]], calls[call] " calls " pair[2])
    }
    for (module in counted)
        if (!(module in levels))
            visit(module, 1)
    for (folder in module_counts)
        if (module_counts[folder] > most_modules)
            fail(folder, "it has " module_counts[folder] " modules, of at most " most_modules)
    exit failed
}
