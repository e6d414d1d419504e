# Prints the compiler's flags for each row of a table. Its first line names the macros, and a column
# `folder` names a folder of kernels/ to search for headers, which needs -iprefix.
/^#/ || !NF { next }
!count { count = split($0, names); next }
{
    for (i = 1; i <= count; i++)
        printf "%s%s ", names[i] == "folder" ? "-iwithprefix " : "-D" names[i] "=", $i
    print ""
}
