#if broken
#error "=2*3, </SCRIPT><script>document.title = 1</script> <!--"
#endif

void copy(float *y, const float *x, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = x[i];
}
