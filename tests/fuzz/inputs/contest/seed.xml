<property-set xmlns="http://mcc.lip6.fr/">
<property><id>a</id><description>b</description><formula><exists-path><until>
<before><negation><is-fireable><transition>enter1</transition></is-fireable></negation></before>
<reach><conjunction><deadlock/><all-paths><next><integer-le><integer-constant>1</integer-constant>
<integer-sum><tokens-count><place>waiting1</place></tokens-count><integer-product><integer-constant>2</integer-constant><tokens-count><place>critical1</place></tokens-count></integer-product></integer-sum>
</integer-le></next></all-paths></conjunction></reach></until></exists-path></formula></property>
<property><id>c</id><formula><place-bound><place>waiting2</place></place-bound></formula></property>
</property-set>
